#include "common/log_queue.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace app
{
namespace
{

constexpr size_t max_queued_bytes = size_t{1} << 20;
constexpr std::chrono::milliseconds flush_time{250};
// The writer rests after each batch, since waking it costs a tenth as much as a whole connection.
// With the size of the queue, that limits the log to 20 MiB a second.
constexpr std::chrono::milliseconds rest_time{50};

// A pipe keeps a write of up to PIPE_BUF bytes apart from those of other processes. A log that
// cannot be written stops nothing.
void write_lines(std::string_view lines)
{
    while (!lines.empty()) {
        const size_t last = lines.rfind('\n', PIPE_BUF - 1);
        const ssize_t count =
            write(STDERR_FILENO, lines.data(), last == lines.npos ? lines.size() : last + 1);
        pollfd room = {STDERR_FILENO, POLLOUT, 0};
        if (count >= 0) {
            lines.remove_prefix(static_cast<size_t>(count));
        } else if (errno != EINTR && (errno != EAGAIN || poll(&room, 1, -1) < 0)) {
            return;
        }
    }
}

class Queue
{
public:
    // Both buffers are claimed now, so that the log still works when memory has run out.
    Queue()
    {
        waiting_.reserve(max_queued_bytes);
        writing_.reserve(max_queued_bytes);
        std::thread([this] { serve(); }).detach();
    }

    void add(std::string_view line)
    {
        std::unique_lock lock(mutex_);
        if (waiting_.size() + line.size() > max_queued_bytes) {
            dropped++;
            return;
        }
        waiting_ += line;
        if (std::exchange(is_idle_, false)) {
            lock.unlock();
            work_.notify_one();
        }
    }

    void flush()
    {
        std::unique_lock lock(mutex_);
        work_.notify_one();
        written_.wait_for(lock, flush_time, [this] { return waiting_.empty() && !is_writing_; });
    }

    std::atomic<uint64_t> dropped{0};

private:
    [[noreturn]] void serve()
    {
        std::unique_lock lock(mutex_);
        for (;;) {
            is_idle_ = waiting_.empty();
            work_.wait(lock, [this] { return !waiting_.empty(); });
            writing_.swap(waiting_);
            is_writing_ = true;
            lock.unlock();
            write_lines(writing_);
            writing_.clear();
            lock.lock();
            is_writing_ = false;
            written_.notify_all();
            work_.wait_for(lock, rest_time);
        }
    }

    std::mutex mutex_;
    std::condition_variable work_, written_;
    std::string waiting_, writing_;
    bool is_idle_ = false, is_writing_ = false;
};

// Never freed, since its thread may be stuck in a write when the process ends.
std::atomic<Queue *> queue{nullptr};

} // namespace

void write_log(std::string_view line) noexcept
{
    if (Queue *started = queue) {
        started->add(line);
    } else {
        write_lines(line);
    }
}

void start_log_queue()
{
    queue = new Queue;
}

void flush_log() noexcept
{
    if (Queue *started = queue) {
        started->flush();
    }
}

uint64_t dropped_log_lines()
{
    const Queue *started = queue;
    return started != nullptr ? started->dropped.load() : 0;
}

} // namespace app
