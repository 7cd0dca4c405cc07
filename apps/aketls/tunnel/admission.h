#pragma once

#include "aketls/net/event_loop.h"

#include <mutex>
#include <optional>
#include <set>

namespace app
{

// Counts the connections of all threads against their caps. Each connection that it admits is
// started, is perhaps established, and is ended.
class Admission
{
public:
    using Id = uint64_t; // rises by one with each connection

    struct Limits {
        size_t connections, handshakes;
        // Accepted but not started. A low limit leaves a burst in the kernel's backlog, where it
        // cannot evict handshakes that the threads have had no time for.
        size_t queued;
        // Whether a newcomer takes the place of the oldest handshake, or waits for one.
        bool evicts;
    };

    struct Verdict {
        std::optional<Id> id; // none if it is refused
        std::optional<Id> evicted;
    };

    struct Counts {
        size_t connections, handshakes;
    };

    // `room_made` runs, on any thread, once after each time that has_room() says no.
    Admission(Limits limits, Task room_made) : limits_(limits), room_made_(std::move(room_made)) {}

    bool has_room();
    Verdict admit();

    void start();
    // Returns false if it has been evicted.
    bool establish(Id id);
    void end(Id id, bool was_established);

    Counts counts();

private:
    bool is_full() const;
    void announce_room();

    const Limits limits_;
    const Task room_made_;
    std::mutex mutex_;
    Id next_ = 0;
    std::set<Id> handshakes_;
    size_t established_ = 0, queued_ = 0;
    bool is_awaited_ = false;
};

} // namespace app
