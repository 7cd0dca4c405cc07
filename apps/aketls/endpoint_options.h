#pragma once

#include "aketls/connection.h"
#include "aketls/loader.h"
#include "common/command_line.h"

namespace app
{

// The flags that the client and the server share.
class EndpointOptions
{
public:
    explicit EndpointOptions(Role role) : role_(role) {}

    void define(Command command);

    // Reads the files.
    Config load_config() const;
    Timeouts timeouts() const;

private:
    std::vector<Identity> load_identities() const;

    Role role_;
    std::vector<std::string> keys_, certificates_;
    TrustSources trust_;
    bool allow_weak_sets_ = false;
    double handshake_seconds_ = 10;
    double idle_seconds_ = 300;
};

} // namespace app
