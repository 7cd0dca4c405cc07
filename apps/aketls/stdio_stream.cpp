// Threads do blocking I/O here. The loop cannot wait for a file, and making an inherited descriptor
// non-blocking would change it for every process that shares it, the user's shell included.
#include "aketls/stdio_stream.h"

#include "aketls/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace app
{
namespace
{

// Runs one blocking job at a time. A job may never return, so the thread is not joined: it shares
// only `State`, and once stopped it leaves the loop alone.
class Worker
{
public:
    struct Transfer {
        Bytes bytes;
        std::error_code error;
    };
    using Job = void (*)(Transfer &);
    using Handler = std::function<void(const Transfer &)>;

    Worker(Loop &loop, Job job) : state_(std::make_shared<State>())
    {
        std::thread(serve, std::ref(loop), job, state_).detach();
    }
    Worker(const Worker &) = delete;
    Worker &operator=(const Worker &) = delete;
    ~Worker() { stop(); }

    void start(Bytes bytes, Handler done)
    {
        state_->done = std::move(done);
        const std::lock_guard lock(state_->mutex);
        state_->transfer = {std::move(bytes), {}};
        state_->busy = true;
        state_->changed.notify_one();
    }

    // Returns the pending handler, if any, which will not be called.
    Handler stop()
    {
        const std::lock_guard lock(state_->mutex);
        state_->stopped = true;
        state_->changed.notify_one();
        return std::exchange(state_->done, nullptr);
    }

private:
    struct State {
        std::mutex mutex;
        std::condition_variable changed;
        bool busy = false;
        bool stopped = false;
        Transfer transfer; // the worker's while `busy`
        Handler done;      // the loop's
    };

    static void serve(Loop &loop, Job job, const std::shared_ptr<State> &state)
    {
        std::unique_lock lock(state->mutex);
        for (;;) {
            state->changed.wait(lock, [&] { return state->busy || state->stopped; });
            if (!state->stopped) {
                lock.unlock();
                job(state->transfer);
                lock.lock();
            }
            if (state->stopped) {
                return;
            }
            state->busy = false;
            loop.post([state] {
                if (const Handler done = std::exchange(state->done, nullptr)) {
                    done(Transfer(std::move(state->transfer)));
                }
            });
        }
    }

    std::shared_ptr<State> state_;
};

void read_stdin(Worker::Transfer &transfer)
{
    Bytes &bytes = transfer.bytes;
    bytes.resize(read_some(STDIN_FILENO, bytes.data(), bytes.size(), transfer.error));
}

void write_stdout(Worker::Transfer &transfer)
{
    transfer.error = write_all(STDOUT_FILENO, transfer.bytes.data(), transfer.bytes.size());
}

class StdioStream final : public Stream
{
public:
    explicit StdioStream(Loop &loop)
        : loop_(loop), reader_(loop, read_stdin), writer_(loop, write_stdout)
    {
    }

    void read(uint8_t *buffer, size_t size, ReadHandler done) override
    {
        reader_.start(Bytes(size), [buffer, done = std::move(done)](const Worker::Transfer &got) {
            std::copy(got.bytes.begin(), got.bytes.end(), buffer);
            done(got.error, got.bytes.size());
        });
        end_terminal_input();
    }

    void write(const uint8_t *data, size_t size, WriteHandler done) override
    {
        writer_.start(Bytes(data, data + size),
                      [done = std::move(done)](const Worker::Transfer &put) { done(put.error); });
    }

    void end_output() override
    {
        // The next program in a pipeline sees the end now, though our input may go on.
        const Descriptor null(open("/dev/null", O_WRONLY | O_CLOEXEC));
        if (null) {
            dup2(null.get(), STDOUT_FILENO);
        }
        output_ended_ = true;
        end_terminal_input();
    }

    void close() override
    {
        reader_.stop();
        writer_.stop();
    }

private:
    void end_terminal_input()
    {
        if (output_ended_ && isatty(STDIN_FILENO) != 0) {
            if (Worker::Handler done = reader_.stop()) {
                loop_.post([done = std::move(done)] { done({}); });
            }
        }
    }

    Loop &loop_;
    Worker reader_;
    Worker writer_;
    bool output_ended_ = false;
};

} // namespace

std::unique_ptr<Stream> make_stdio_stream(Loop &loop)
{
    return std::make_unique<StdioStream>(loop);
}

} // namespace app
