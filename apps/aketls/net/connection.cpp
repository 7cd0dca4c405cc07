#include "aketls/net/connection.h"

#include "aketls/net/echo_stream.h"
#include "aketls/net/stdio_stream.h"
#include "common/error.h"
#include "common/text.h"

#include <fmt/core.h>

#include <utility>

namespace app
{
namespace
{

// How long the peer has to read our alert and hang up. Closing a socket with unread input sends a
// reset, which can destroy the alert on its way.
constexpr std::chrono::seconds linger_time{1};

} // namespace

Connection::Connection(Loop &loop, std::shared_ptr<const Profile> profile, Owner &owner)
    : loop_(loop), profile_(std::move(profile)), owner_(owner), timer_(loop),
      link_(profile_->config, profile_->server_name)
{
    if (profile_->key_log) {
        link_.session().export_keys(KeyLog::record, const_cast<KeyLog *>(profile_->key_log.get()));
    }
}

// Runs `step`, makes an exception this connection's failure, and sees a failure through.
template <typename Step> void Connection::guarded(Step step)
{
    try {
        step();
    } catch (const std::exception &error) {
        fail({cause_now(), error.what()});
    }
    if (stage_ == Stage::linger && (!link_.is_attached() || link_.linger())) {
        end();
    }
}

void Connection::start(int fd, const SocketAddress &from)
{
    guarded([&] {
        accepted_ = std::make_unique<Socket>(loop_, fd, waker());
        from_ = from.to_string();
        if (profile_->sends_proxy_header) {
            route_ = route_between(from, SocketAddress::local(fd));
        }
        if (profile_->config.role() == Role::client) {
            stage_ = Stage::dial_server;
        } else if (profile_->accepts_proxy_header) {
            stage_ = Stage::read_header;
        } else {
            link_.attach(std::move(accepted_));
        }
        begin();
    });
}

void Connection::start_on_stdio()
{
    stage_ = Stage::dial_server;
    guarded([this] { begin(); });
}

void Connection::abort(Failure failure)
{
    if (stage_ != Stage::ended) {
        fail(std::move(failure));
        end();
    }
}

void Connection::begin()
{
    timer_.set(since_ + profile_->timeouts.handshake, [this] {
        abort({"handshake_timeout",
               fmt::format("{} timed out after {:g} s",
                           stage_ == Stage::dial_server ? "connecting" : "the handshake",
                           in_seconds(profile_->timeouts.handshake))});
    });
    advance();
}

// Each stage does all that is possible now, and may hand over to a later one.
void Connection::advance()
{
    last_activity_ = Clock::now();
    if (stage_ == Stage::dial_server) {
        dial_server();
    }
    if (stage_ == Stage::read_header) {
        read_header();
    }
    if (stage_ == Stage::handshake) {
        shake_hands();
    }
    if (stage_ == Stage::dial_backend) {
        dial_backend();
    }
    if (stage_ == Stage::relay) {
        relay();
    }
}

Task Connection::waker()
{
    return [this] { guarded([this] { advance(); }); };
}

// Returns null until the target answers.
std::unique_ptr<Socket> Connection::dial()
{
    if (!dialer_) {
        dialer_ =
            std::make_unique<Dialer>(loop_, profile_->target, profile_->timeouts.connect, waker());
    }
    std::error_code error;
    std::unique_ptr<Socket> socket = dialer_->poll(error);
    if (error) {
        const bool is_backend = profile_->config.role() == Role::server;
        throw Error(fmt::format("cannot connect{}: {}",
                                is_backend ? " to " + profile_->target_name : "", error.message()));
    }
    if (socket) {
        dialer_.reset();
    }
    return socket;
}

void Connection::dial_server()
{
    if (std::unique_ptr<Socket> socket = dial()) {
        link_.attach(std::move(socket));
        stage_ = Stage::handshake;
    }
}

void Connection::read_header()
{
    std::optional<ProxyHeader> header;
    while (!header) {
        std::array<uint8_t, max_proxy_header_bytes> piece;
        const Transfer got = accepted_->read(piece.data(), piece.size());
        if (got.ended || got.error) {
            throw Error("the connection ended before its PROXY header did");
        }
        if (got.count == 0) {
            return;
        }
        header_.insert(header_.end(), piece.data(), piece.data() + got.count);
        header = parse_proxy_header(header_.data(), header_.size());
    }
    if (header->route) {
        route_ = header->route;
        via_ = std::exchange(from_, source_of(*header->route));
    }
    header_.erase(header_.begin(), header_.begin() + static_cast<ptrdiff_t>(header->size));
    link_.attach(std::move(accepted_), std::exchange(header_, Bytes()));
    stage_ = Stage::handshake;
}

void Connection::shake_hands()
{
    if (!link_.handshake()) {
        return;
    }
    timer_.cancel();
    link_.session().shrink();
    if (std::optional<Failure> refusal = owner_.established(*this)) {
        fail(std::move(*refusal));
    } else if (profile_->config.role() == Role::client) {
        start_relay(accepted_ ? std::move(accepted_) : make_stdio_stream(loop_, waker()));
    } else if (profile_->target.empty()) {
        start_relay(make_echo_stream());
    } else {
        stage_ = Stage::dial_backend;
    }
}

void Connection::dial_backend()
{
    Bytes preface;
    if (profile_->sends_proxy_header) {
        const Peer peer = session().peer();
        preface = write_proxy_header(
            route_, {escape(peer.name), peer.fingerprint, session().suite(), session().resumed()});
    }
    if (std::unique_ptr<Socket> socket = dial()) {
        set_reset_on_close(socket->fd(), true);
        start_relay(std::move(socket), std::move(preface));
    }
}

void Connection::start_relay(std::unique_ptr<Stream> plain, Bytes preface)
{
    relay_ = std::make_unique<Relay>(link_, std::move(plain), std::move(preface), traffic_);
    stage_ = Stage::relay;
    if (profile_->timeouts.idle != Clock::duration::zero()) {
        watch_idleness();
    }
}

void Connection::relay()
{
    const Traffic before = traffic_;
    const auto report = [&] {
        owner_.moved({traffic_.received - before.received, traffic_.sent - before.sent});
    };
    bool is_finished = false;
    try {
        is_finished = relay_->advance();
    } catch (...) {
        report();
        throw;
    }
    report();
    if (is_finished) {
        end();
    } else if (!link_.send_error().empty() && !std::exchange(send_has_failed_, true)) {
        // What the peer sent before it went is still delivered, unless nobody is reading.
        timer_.set(Clock::now() + linger_time, [this] {
            abort({cause_now(), link_.send_error()});
        });
    }
}

// Traffic only notes the time, which is cheaper than moving the timer.
void Connection::watch_idleness()
{
    const Clock::duration limit = profile_->timeouts.idle;
    timer_.set(last_activity_ + limit, [this, limit] {
        if (Clock::now() < last_activity_ + limit) {
            watch_idleness();
        } else {
            abort({"idle_timeout",
                   fmt::format("the connection timed out after {:g} s idle", in_seconds(limit))});
        }
    });
}

// The cause of an error at this stage.
const char *Connection::cause_now() const
{
    switch (stage_) {
    case Stage::dial_server:
    case Stage::dial_backend:
        return "connect_failed";
    case Stage::read_header:
        return "proxy_header";
    case Stage::handshake:
        return session().failure_cause();
    default:
        return "relay_failed";
    }
}

// The first failure stands.
void Connection::fail(Failure failure)
{
    if (stage_ == Stage::linger || stage_ == Stage::ended) {
        return;
    }
    stage_ = Stage::linger;
    failure_ = std::move(failure);
    accepted_.reset();
    dialer_.reset();
    relay_.reset();
    timer_.set(Clock::now() + linger_time, [this] { end(); });
}

void Connection::end()
{
    stage_ = Stage::ended;
    timer_.cancel();
    relay_.reset();
    link_.detach();
    owner_.ended(*this);
}

} // namespace app
