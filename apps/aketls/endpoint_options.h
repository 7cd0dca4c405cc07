#pragma once

#include "aketls/connection.h"
#include "common/command_line.h"

namespace app
{

// The flags that the client and the server share.
class EndpointOptions
{
public:
    void define(Command command);

    // Reads the files.
    Config load_config(Role role, Config::PeerCheck peer_check = nullptr) const;
    Timeouts timeouts() const;

private:
    std::string key_, certificate_;
    std::vector<std::string> trust_;
    double handshake_seconds_ = 10;
    double idle_seconds_ = 300;
};

} // namespace app
