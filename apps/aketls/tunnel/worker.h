#pragma once

#include "aketls/tunnel/metrics.h"

#include <thread>

namespace app
{

// Logs and counts a connection that was accepted and is closed at once.
void report_refusal(Metrics &metrics, const SocketAddress &from, const Failure &failure);

// A thread with the connections that it serves. Its calls return at once, and take effect on that
// thread in the order in which they were made.
class Worker
{
public:
    using Id = Admission::Id;

    // What all of a service's workers have in common.
    struct Shared {
        Admission &admission;
        Metrics &metrics;
        // These run on the worker's thread: when a connection has ended, and when the worker has.
        Task connection_ended;
        std::function<void(std::exception_ptr)> crashed;
    };

    Worker(Shared shared, std::shared_ptr<const Profile> profile);
    // Aborts the connections that are left, and waits for the thread.
    ~Worker();

    // Takes a socket that `admission` has admitted.
    void serve(Id id, int fd, const SocketAddress &from);
    void evict(Id id);

    // Uses `profile` from now on, closes the connections of peers that it does not trust, and then
    // calls `done` with their number.
    void adopt(std::shared_ptr<const Profile> profile, std::function<void(size_t)> done);

private:
    class Served;
    size_t close_untrusted();

    Shared shared_;
    std::shared_ptr<const Profile> profile_;
    Loop loop_;
    std::map<Id, Served> connections_;
    std::thread thread_;
};

} // namespace app
