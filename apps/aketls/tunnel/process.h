// What a service needs from the operating system.
#pragma once

#include "aketls/net/event_loop.h"

namespace app
{

// The cores that this process may run on.
size_t usable_cores();

// Raises the soft limit on open files to the hard one, and returns the limit that then holds.
size_t raise_descriptor_limit();

// Brings SIGHUP, SIGINT and SIGTERM to a loop. Make it before any thread. The signals stay blocked
// afterwards, so that a late one cannot change the exit status.
class Signals
{
public:
    Signals(Loop &loop, std::function<void(int signal)> handler);

private:
    void receive();

    std::function<void(int)> handler_;
    Watch watch_;
};

} // namespace app
