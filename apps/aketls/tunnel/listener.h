#pragma once

#include "aketls/net/event_loop.h"
#include "aketls/net/socket_address.h"

#include <optional>

namespace app
{

// A listening socket. After an error, such as running out of descriptors, it warns once and keeps
// trying.
class Listener
{
public:
    struct Accepted {
        int fd; // non-blocking; the caller closes it
        SocketAddress from;
    };

    // Binds the first of `candidates` that it can, or throws Error. A Unix socket that a dead
    // process left is replaced. `ready` runs when there is cause to accept.
    Listener(Loop &loop, Address address, const std::vector<SocketAddress> &candidates, Task ready);
    Listener(const Listener &) = delete;
    Listener &operator=(const Listener &) = delete;
    ~Listener();

    // Does not block. `ready` will run again either way.
    std::optional<Accepted> accept();

    // With the port that the system chose.
    const std::string &name() const { return name_; }
    int fd() const { return watch_.fd(); }

private:
    Address address_;
    Watch watch_;
    Timer retry_;
    std::string name_;
    int last_error_ = 0;
};

} // namespace app
