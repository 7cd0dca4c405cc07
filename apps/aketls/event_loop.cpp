#include "aketls/event_loop.h"

#include "common/error.h"

#include <asio/basic_socket_acceptor.hpp>
#include <asio/connect.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <optional>
#include <utility>
#include <vector>

namespace app
{
namespace
{

using Protocol = asio::generic::stream_protocol;
using Endpoint = Protocol::endpoint;

constexpr std::chrono::milliseconds accept_retry_delay{100};

class Socket final : public Stream
{
public:
    explicit Socket(Protocol::socket socket) : socket_(std::move(socket))
    {
        std::error_code not_tcp;
        socket_.set_option(asio::ip::tcp::no_delay(true), not_tcp);
    }

    void read(uint8_t *buffer, size_t size, ReadHandler done) override
    {
        socket_.async_read_some(asio::buffer(buffer, size),
                                [done = std::move(done)](std::error_code error, size_t count) {
                                    done(error == asio::error::eof ? std::error_code() : error,
                                         count);
                                });
    }

    void write(const uint8_t *data, size_t size, WriteHandler done) override
    {
        asio::async_write(socket_, asio::buffer(data, size),
                          [done = std::move(done)](std::error_code error, size_t) { done(error); });
    }

    void end_output() override
    {
        std::error_code already_gone;
        socket_.shutdown(Protocol::socket::shutdown_send, already_gone);
    }

    void close() override
    {
        std::error_code already_gone;
        socket_.close(already_gone);
    }

private:
    Protocol::socket socket_;
};

std::vector<Endpoint> resolve(asio::io_context &io, const Address &address)
{
    if (address.is_unix()) {
        return {asio::local::stream_protocol::endpoint(address.path)};
    }
    std::error_code error;
    const auto results =
        asio::ip::tcp::resolver(io).resolve(address.host, std::to_string(address.port),
                                            asio::ip::resolver_base::numeric_service, error);
    if (error) {
        throw Error("cannot resolve " + address.host + ": " + error.message());
    }
    std::vector<Endpoint> endpoints;
    for (const auto &result : results) {
        endpoints.emplace_back(result.endpoint());
    }
    return endpoints;
}

Address ip_address_of(const Endpoint &endpoint)
{
    asio::ip::tcp::endpoint tcp;
    std::memcpy(tcp.data(), endpoint.data(), std::min(endpoint.size(), tcp.capacity()));
    return {tcp.address().to_string(), tcp.port(), {}};
}

// Only a socket, and only one that nothing listens on, is removed.
void remove_stale_socket(asio::io_context &io, const std::string &path)
{
    struct stat status = {};
    if (lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) {
        return;
    }
    std::error_code error;
    Protocol::socket(io).connect(asio::local::stream_protocol::endpoint(path), error);
    if (error == asio::error::connection_refused) {
        unlink(path.c_str());
    }
}

} // namespace

struct Loop::State {
    asio::io_context io{1};
    std::optional<asio::signal_set> signals;
};

Loop::Loop() : state_(std::make_unique<State>()) {}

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

void Loop::on_stop_signal(Task task)
{
    if (!state_->signals) {
        state_->signals.emplace(state_->io, SIGTERM, SIGINT);
    }
    state_->signals->async_wait([this, task = std::move(task)](std::error_code error, int) {
        if (!error) {
            on_stop_signal(task);
            task();
        }
    });
}

void Loop::connect(const Address &address, ConnectHandler done)
{
    auto socket = std::make_shared<Protocol::socket>(state_->io);
    asio::async_connect(*socket, resolve(state_->io, address),
                        [socket, done = std::move(done)](std::error_code error, const Endpoint &) {
                            done(error,
                                 error ? nullptr : std::make_unique<Socket>(std::move(*socket)));
                        });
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

struct Listener::State : std::enable_shared_from_this<State> {
    State(Loop &loop, Address where, AcceptHandler on_accept, ErrorHandler on_error)
        : acceptor(loop.state_->io), retry(loop), address(std::move(where)),
          accepted(std::move(on_accept)), failed(std::move(on_error))
    {
    }

    std::error_code listen(const Endpoint &endpoint)
    {
        try {
            acceptor.close();
            acceptor.open(endpoint.protocol());
            acceptor.set_option(asio::socket_base::reuse_address(true));
            acceptor.bind(endpoint);
            acceptor.listen();
            return {};
        } catch (const std::system_error &error) {
            return error.code();
        }
    }

    void accept()
    {
        acceptor.async_accept(
            peer, [self = shared_from_this()](std::error_code error, Protocol::socket socket) {
                if (self->acceptor.is_open()) {
                    self->on_accept(error, std::move(socket));
                }
            });
    }

    void on_accept(std::error_code error, Protocol::socket socket)
    {
        if (std::exchange(last_error, error) != error && error) {
            failed(error);
        }
        if (error) {
            retry.set(Clock::now() + accept_retry_delay, [this] { accept(); });
            return;
        }
        const std::string from = address.is_unix() ? "unix" : ip_address_of(peer).to_string();
        accept();
        accepted(std::make_unique<Socket>(std::move(socket)), from);
    }

    asio::basic_socket_acceptor<Protocol> acceptor;
    Timer retry;
    Address address;
    AcceptHandler accepted;
    ErrorHandler failed;
    Endpoint peer;
    std::error_code last_error;
};

Listener::Listener(Loop &loop, const Address &address, AcceptHandler accepted, ErrorHandler failed)
    : state_(std::make_shared<State>(loop, address, std::move(accepted), std::move(failed)))
{
    if (address.is_unix()) {
        remove_stale_socket(loop.state_->io, address.path);
    }
    std::error_code error = asio::error::host_not_found;
    for (const Endpoint &endpoint : resolve(loop.state_->io, address)) {
        error = state_->listen(endpoint);
        // A busy port must not send us on to the host's next address: clients would reach the
        // other listener.
        if (!error || error == asio::error::address_in_use) {
            break;
        }
    }
    if (error) {
        throw Error("cannot listen on " + address.to_string() + ": " + error.message());
    }
    if (!address.is_unix()) {
        state_->address = ip_address_of(state_->acceptor.local_endpoint());
    }
    state_->accept();
}

Listener::~Listener()
{
    if (state_->address.is_unix()) {
        unlink(state_->address.path.c_str());
    }
    std::error_code already_closed;
    state_->acceptor.close(already_closed);
    state_->retry.cancel();
}

const Address &Listener::address() const
{
    return state_->address;
}

} // namespace app
