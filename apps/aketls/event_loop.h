// The event loop, its timers and its sockets. This front keeps Asio, which is slow to compile, in
// one file. A loop and all that is on it belong to one thread; only Loop::post is for others.
#pragma once

#include "aketls/address.h"
#include "aketls/stream.h"

#include <chrono>
#include <memory>

namespace app
{

using Clock = std::chrono::steady_clock;
using Task = std::function<void()>;

inline double in_seconds(Clock::duration duration)
{
    return std::chrono::duration<double>(duration).count();
}

class Loop
{
public:
    Loop();
    ~Loop();

    // Runs handlers until stop(). An exception from a handler comes out here.
    void run();
    void stop();
    void post(Task task);

    // Runs `task` at each SIGTERM and SIGINT.
    void on_stop_signal(Task task);

    // Connects to the first of the host's addresses that answers. TCP_NODELAY is set.
    using ConnectHandler = std::function<void(std::error_code, std::unique_ptr<Stream>)>;
    void connect(const Address &address, ConnectHandler done);

private:
    friend class Timer;
    friend class Listener;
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

// Accepts connections until it is destroyed. After an error, such as running out of descriptors,
// it reports once and keeps trying.
class Listener
{
public:
    using AcceptHandler = std::function<void(std::unique_ptr<Stream>, const std::string &from)>;
    using ErrorHandler = std::function<void(std::error_code)>;

    // Throws Error if it cannot listen. A Unix socket that a dead process left is replaced.
    Listener(Loop &loop, const Address &address, AcceptHandler accepted, ErrorHandler failed);
    ~Listener();

    // With the port that the system chose.
    const Address &address() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace app
