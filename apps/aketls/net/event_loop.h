// The event loop, its timers and its waits for descriptors. This front keeps Asio, which is slow to
// compile, in one file. A loop and all that is on it belong to one thread; only Loop::post is for
// others.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace app
{

using Clock = std::chrono::steady_clock;
using Task = std::function<void()>;

inline double in_seconds(Clock::duration duration)
{
    return std::chrono::duration<double>(duration).count();
}

inline Clock::duration from_seconds(double seconds)
{
    return std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
}

class Loop
{
public:
    Loop();
    ~Loop();

    // Runs tasks until stop(). An exception from a task comes out here.
    void run();
    void stop();
    void post(Task task);

private:
    friend class Timer;
    friend class Watch;
    struct State;
    std::unique_ptr<State> state_;
};

// Holds one task at a time, which never runs once it is replaced, cancelled or destroyed.
class Timer
{
public:
    explicit Timer(Loop &loop);
    ~Timer();

    void set(Clock::time_point when, Task task);
    void cancel();

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Owns a descriptor, and runs `ready` each time that a wait for it ends, until it is destroyed.
class Watch
{
public:
    enum Direction { input, output };

    // Closes `fd` if it throws.
    Watch(Loop &loop, int fd, Task ready);
    ~Watch();

    int fd() const { return fd_; }

    // The wait ends on a later turn of the loop, even if the descriptor is ready now.
    void await(Direction direction);
    bool is_awaiting(Direction direction) const;

private:
    struct State;
    int fd_;
    std::shared_ptr<State> state_;
};

} // namespace app
