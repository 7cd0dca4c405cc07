#include "aketls/net/connection.h"

#include "aketls/net/echo_stream.h"
#include "aketls/net/memory_reserve.h"
#include "common/error.h"
#include "common/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace app
{
namespace
{

using namespace std::chrono_literals;

// How long the peer has to read our alert and hang up. Closing a socket with unread input sends a
// reset, which can destroy the alert on its way.
constexpr Clock::duration linger_time = 1s;

// After one side has broken, how long the other may take nothing of what is left. Data that was cut
// short must not hold up the reset, while whole data gets the idle timeout, or else this.
constexpr Clock::duration patience_for_cut_data = 1s, patience_for_whole_data = 300s;

constexpr Clock::duration retry_time = 50ms;

struct NoLongerTrusted : std::exception {
};

} // namespace

Failure lack_of_memory()
{
    return {cause::overloaded, "out of memory"};
}

Failure loss_of_trust()
{
    return {cause::no_longer_trusted, "since the reload, the peer is no longer trusted"};
}

Site::Site(Loop &own_loop, const Profile &own_profile, std::shared_ptr<const Config> first_config)
    : loop(own_loop), profile(own_profile), config(std::move(first_config)), turns(loop)
{
    if (profile.target) {
        resolver.emplace(loop, *profile.target);
    }
}

Connection::Connection(Site &site, Owner &owner)
    : site_(site), profile_(site.profile), owner_(owner), deadline_(site.loop), retry_(site.loop)
{
}

// Runs `step`, makes an exception this connection's failure, and sees a failure through.
template <typename Step> void Connection::guarded(Step step)
{
    try {
        step();
    } catch (const std::bad_alloc &) {
        fail(lack_of_memory());
    } catch (const NoLongerTrusted &) {
        fail(loss_of_trust());
    } catch (const std::exception &error) {
        fail({cause_now(), error.what()});
    }
    try {
        if (stage_ != Stage::linger || (link_.socket && link_.session && !link_.linger())) {
            return;
        }
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the alert is a courtesy
    }
    end();
}

void Connection::start(int fd, const SocketAddress &from)
{
    guarded([&] {
        accepted_ = adopt_socket(site_.loop, fd, waker());
        from_ = from.to_string();
        source_ = source_of(from);
        if (profile_.sends_proxy_header) {
            route_ = route_between(from, SocketAddress::local(fd));
        }
        if (profile_.role == Role::client) {
            stage_ = Stage::dial_server;
        } else if (profile_.accepts_proxy_header) {
            stage_ = Stage::read_header;
        } else {
            link_.socket = std::move(accepted_);
        }
        begin();
    });
}

void Connection::start(MakeStream make)
{
    make_plain_ = make;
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
    deadline_.set(since_ + profile_.timeouts.handshake, [this] {
        abort({cause::handshake_timeout,
               fmt::format("{} timed out after {:g} s",
                           stage_ == Stage::dial_server ? "connecting" : "the handshake",
                           in_seconds(profile_.timeouts.handshake))});
    });
    advance();
}

// Each stage does all that is possible now, and may hand over to a later one.
void Connection::advance()
{
    if (stage_ == Stage::dial_server) {
        link_.socket = dial();
        stage_ = link_.socket ? Stage::handshake : stage_;
    }
    if (stage_ == Stage::read_header) {
        read_header();
    }
    if (stage_ == Stage::handshake) {
        await_turn();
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
    return [this] {
        last_activity_ = Clock::now();
        guarded([this] { advance(); });
    };
}

// Returns null until the target answers.
std::unique_ptr<Socket> Connection::dial()
{
    const bool is_backend = profile_.role == Role::server;
    try {
        if (!dialer_) {
            dialer_ = std::make_unique<Dialer>(
                site_.loop, *site_.resolver, SocketOptions{profile_.keepalive_seconds, is_backend},
                profile_.timeouts.connect, waker());
        }
        std::unique_ptr<Socket> socket = dialer_->poll();
        if (socket) {
            dialer_.reset();
        }
        return socket;
    } catch (const Error &error) {
        throw Error(fmt::format("cannot connect{}: {}",
                                is_backend ? " to " + profile_.target->address.to_string() : "",
                                error.what()));
    }
}

void Connection::read_header()
{
    std::optional<ProxyHeader> header;
    while (!header) {
        std::array<uint8_t, max_proxy_header_bytes> piece;
        const Transfer got = accepted_->read(piece.data(), piece.size());
        if (got.ended || got.error) {
            was_empty_ = early_.empty();
            throw Error("the connection ended before its PROXY header did");
        }
        if (got.count == 0) {
            return;
        }
        early_.insert(early_.end(), piece.data(), piece.data() + got.count);
        header = parse_proxy_header(early_.data(), early_.size());
    }
    if (header->route) {
        route_ = header->route;
        const SocketAddress origin = origin_of(*route_);
        via_ = std::exchange(from_, origin.to_string());
        source_ = source_of(origin);
        owner_.relocated(*this);
    }
    drop_front(early_, header->size);
    link_.socket = std::move(accepted_);
    stage_ = Stage::handshake;
}

// What the peer has sent stays with the kernel until its turn. The session writes a whole flight
// before it reads, so each leaves in one piece.
void Connection::await_turn()
{
    if (turn_ || (link_.session && !link_.flush()) || (has_begun_ && !link_.socket->may_read())) {
        return;
    }
    turn_ = site_.turns.request(source_, has_begun_ ? Turns::Rank::begun : Turns::Rank::fresh,
                                [this] { guarded([this] { take_turn(); }); });
}

void Connection::take_turn()
{
    if (!std::exchange(has_begun_, true)) {
        if (std::optional<Failure> refusal = owner_.begins(*this)) {
            return fail(std::move(*refusal));
        }
    }
    if (link_.session && link_.session->established()) {
        // A reload came during the handshake, so the peer was judged by the old trust.
        judge_ = site_.config;
        return work([judge = judge_](Session &session) {
            if (!session.is_trusted_by(*judge)) {
                throw NoLongerTrusted();
            }
        });
    }
    const SecureLink::Input input = link_.receive();
    if (!link_.session && !start_session(input.size > 0 || !early_.empty())) {
        turn_.reset();
        return;
    }
    link_.session->wire.lend(input.data, input.size);
    work(&Session::handshake);
}

// A server spends no memory on a peer that has sent nothing.
bool Connection::start_session(bool has_input)
{
    if (profile_.role == Role::server && !has_input) {
        was_empty_ = !link_.receive_error().empty();
        if (was_empty_) {
            throw Error(link_.receive_error());
        }
        return false;
    }
    if (!has_memory_for_newcomers()) {
        throw std::bad_alloc();
    }
    judge_ = site_.config;
    // Under a cap, sessions that each held part of a record could leave no memory to read the rest.
    link_.session = std::make_shared<Session>(judge_, profile_.server_name,
                                              is_memory_capped() ? Session::Buffers::own
                                                                 : Session::Buffers::shared);
    if (profile_.key_log) {
        link_.session->export_keys(KeyLog::record, profile_.key_log.get());
    }
    link_.session->wire.deliver(early_.data(), early_.size());
    early_ = Bytes();
    return true;
}

// A step between pinned peers costs about as much as a batch of data, and less than two hand-offs
// between threads would add to it. One that may check signatures or write a file goes aside.
void Connection::work(std::function<void(Session &)> job)
{
    if (!judge_->has_slow_steps() && !profile_.key_log) {
        job(*link_.session);
        return after_step();
    }
    link_.session->wire.keep();
    const std::shared_ptr<Session> session = std::move(link_.session);
    // The key log is named so that it lasts as long as the job.
    site_.turns.finish_aside(
        [job = std::move(job), session, key_log = profile_.key_log] { job(*session); },
        [this, session](const std::exception_ptr &error) {
            link_.session = session;
            guarded([&] { error ? std::rethrow_exception(error) : after_step(); });
        });
}

void Connection::after_step()
{
    turn_.reset();
    link_.session->wire.keep();
    if (!link_.session->established()) {
        if (!link_.receive_error().empty()) {
            throw Error(link_.receive_error() + " during the handshake");
        }
        return await_turn();
    }
    if (judge_ != site_.config) {
        turn_ = site_.turns.request(source_, Turns::Rank::begun,
                                    [this] { guarded([this] { take_turn(); }); });
        return;
    }
    judge_.reset();
    deadline_.cancel();
    if (std::optional<Failure> refusal = owner_.established(*this)) {
        return fail(std::move(*refusal));
    }
    if (profile_.role == Role::client) {
        start_relay(accepted_ ? std::move(accepted_) : make_plain_(site_.loop, waker()));
    } else if (!profile_.target) {
        start_relay(make_echo_stream());
    } else {
        stage_ = Stage::dial_backend;
    }
    advance();
}

void Connection::dial_backend()
{
    link_.flush();
    Bytes preface;
    if (profile_.sends_proxy_header) {
        const Session &session = *link_.session;
        preface =
            write_proxy_header(route_, {escape(session.peer().name), session.peer().fingerprint,
                                        session.suite(), session.version(), session.resumed()});
    }
    if (std::unique_ptr<Socket> socket = dial()) {
        start_relay(std::move(socket), std::move(preface));
    }
}

void Connection::start_relay(std::unique_ptr<Stream> plain, Bytes preface)
{
    // A reset reaches a peer that is not reading, where an orderly end would wait behind the data.
    set_reset_on_close(link_.socket->fd(), true);
    relay_ = std::make_unique<Relay>(link_, std::move(plain), std::move(preface), traffic_);
    stage_ = Stage::relay;
    last_activity_ = Clock::now();
    if (profile_.timeouts.idle != Clock::duration::zero()) {
        watch_idleness();
    }
}

void Connection::relay()
{
    const Traffic before = traffic_;
    const bool has_memory = has_memory_for_data();
    const bool is_finished = relay_->advance(has_memory);
    owner_.moved({traffic_.received - before.received, traffic_.sent - before.sent});
    if (is_finished) {
        end();
    } else if (!relay_->error().empty()) {
        wind_down();
    } else if (!has_memory) {
        retry_.set(Clock::now() + retry_time, waker());
    }
}

// The kernel does not announce that a socket's data has been acknowledged, so this polls.
void Connection::wind_down()
{
    const Clock::time_point now = Clock::now();
    // Standard output has no reset to pass on, and its input may be endless. As under ssh, the peer
    // gets a moment to end cleanly.
    const bool is_parting = make_plain_ != nullptr && relay_->output_error();
    if (!stall_ || (!is_parting && stall_->progress != relay_->progress())) {
        stall_ = Stall{relay_->progress(), now};
    }
    deadline_.cancel();
    Clock::duration patience = patience_for_cut_data;
    if (!is_parting && relay_->is_whole()) {
        const Clock::duration idle = profile_.timeouts.idle;
        patience = idle != Clock::duration::zero() ? idle : patience_for_whole_data;
    }
    const Clock::duration waited = now - stall_->since;
    if (waited < patience && !(is_parting ? relay_->is_link_closed() : relay_->is_spent())) {
        retry_.set(now + std::clamp<Clock::duration>(waited, 1ms, retry_time), waker());
        return;
    }
    lost_its_reader_ = relay_->output_error() == std::errc::broken_pipe;
    if (is_parting && relay_->is_link_closed()) {
        link_.socket->finish();
    }
    fail({cause::relay_failed, relay_->error()});
    if (!link_.session->has_failed()) {
        end();
    }
}

// Traffic only notes the time, which is cheaper than moving the timer.
void Connection::watch_idleness()
{
    deadline_.set(last_activity_ + profile_.timeouts.idle, [this] {
        const Clock::duration limit = profile_.timeouts.idle;
        if (Clock::now() < last_activity_ + limit) {
            watch_idleness();
        } else {
            abort({cause::idle_timeout,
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
        return cause::connect_failed;
    case Stage::read_header:
        return cause::proxy_header;
    case Stage::handshake:
        return link_.session ? link_.session->failure_cause() : cause::overloaded;
    default:
        return cause::relay_failed;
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
    if (turn_) {
        site_.turns.cancel(*turn_);
    }
    accepted_.reset();
    dialer_.reset();
    relay_.reset();
    retry_.cancel();
    deadline_.set(Clock::now() + linger_time, [this] { end(); });
}

void Connection::end()
{
    stage_ = Stage::ended;
    deadline_.cancel();
    retry_.cancel();
    relay_.reset();
    link_.socket.reset();
    owner_.ended(*this);
}

} // namespace app
