#include "aketls/net/event_loop.h"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include <unistd.h>

#include <array>

namespace app
{

struct Loop::State {
    asio::io_context io{1};
};

Loop::Loop() : state_(std::make_unique<State>())
{
    // Asio opens its descriptors on first use, by when there may be none left.
    const Timer first_use(*this);
}

Loop::~Loop() = default;

void Loop::run()
{
    const auto until_stopped = asio::make_work_guard(state_->io);
    state_->io.run();
}

void Loop::stop()
{
    state_->io.stop();
}

void Loop::post(Task task)
{
    asio::post(state_->io, std::move(task));
}

struct Timer::State {
    asio::steady_timer timer;
    // Asio cannot cancel a wait that has just expired, so the wait holds the task only weakly.
    std::shared_ptr<Task> task;
};

Timer::Timer(Loop &loop) : state_(new State{asio::steady_timer(loop.state_->io), nullptr}) {}

Timer::~Timer() = default;

void Timer::set(Clock::time_point when, Task task)
{
    state_->task = std::make_shared<Task>(std::move(task));
    state_->timer.expires_at(when);
    state_->timer.async_wait([weak = std::weak_ptr(state_->task)](std::error_code) {
        if (const auto current = weak.lock()) {
            (*current)();
        }
    });
}

void Timer::cancel()
{
    state_->task.reset();
}

struct Watch::State {
    State(asio::io_context &io, Task task) : descriptor(io), ready(std::move(task)) {}

    asio::posix::stream_descriptor descriptor;
    Task ready;
    std::array<bool, 2> awaiting{};
};

Watch::Watch(Loop &loop, int fd, Task ready) : fd_(fd)
{
    try {
        state_ = std::make_shared<State>(loop.state_->io, std::move(ready));
        state_->descriptor.assign(fd);
    } catch (...) {
        close(fd);
        throw;
    }
}

Watch::~Watch()
{
    std::error_code nothing_to_do;
    state_->descriptor.close(nothing_to_do);
}

void Watch::await(Direction direction)
{
    if (is_awaiting(direction)) {
        return;
    }
    using Descriptor = asio::posix::descriptor_base;
    state_->descriptor.async_wait(direction == input ? Descriptor::wait_read
                                                     : Descriptor::wait_write,
                                  [weak = std::weak_ptr(state_), direction](std::error_code) {
                                      // Holding the state lets `ready` destroy the watch.
                                      if (const auto state = weak.lock()) {
                                          state->awaiting[direction] = false;
                                          state->ready();
                                      }
                                  });
    state_->awaiting[direction] = true;
}

bool Watch::is_awaiting(Direction direction) const
{
    return state_->awaiting[direction];
}

} // namespace app
