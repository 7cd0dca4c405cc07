#include "aketls/tunnel/worker.h"

#include "common/text.h"

#include <unistd.h>

namespace app
{
namespace
{

Failure eviction()
{
    return {"evicted", "the oldest handshake made room for a new connection"};
}

Failure loss_of_trust()
{
    return {"no_longer_trusted", "since the reload, the peer is no longer trusted"};
}

void write_outcome(LogRecord &record, const Traffic &traffic, Clock::duration age,
                   const std::optional<Failure> &failure)
{
    record.number("received", traffic.received)
        .number("sent", traffic.sent)
        .seconds("seconds", in_seconds(age));
    if (failure) {
        record.word("cause", failure->cause).text("error", failure->message);
    }
    record.write();
}

void log_connection(const Connection &connection)
{
    LogRecord record("connection");
    record.word("result", connection.failure() ? "failed" : "ok").word("from", connection.from());
    if (!connection.via().empty()) {
        record.word("via", connection.via());
    }
    const Session &session = connection.session();
    if (session.established()) {
        const Peer peer = session.peer();
        record.text("peer", peer.name)
            .word("fingerprint", peer.fingerprint)
            .word("set", peer.set)
            .flag("hybrid", peer.is_hybrid)
            .flag("resumed", session.resumed());
    } else if (const auto &peer = session.refused_peer()) {
        // Other keys, so that no search for `peer=` finds an impostor.
        record.text("claimed_name", peer->name).word("claimed_sha256", peer->fingerprint);
    }
    write_outcome(record, connection.traffic(), connection.age(), connection.failure());
}

} // namespace

void report_refusal(Metrics &metrics, const SocketAddress &from, const Failure &failure)
{
    metrics.count_end(failure);
    LogRecord record("connection");
    record.word("result", "failed").word("from", from.to_string());
    write_outcome(record, {}, {}, failure);
}

// A connection, and its place in the service's counts.
class Worker::Served final : Connection::Owner
{
public:
    Served(Worker &worker, Id id)
        : connection(worker.loop_, worker.profile_, *this), worker_(worker), id_(id)
    {
    }

    bool is_live() const { return is_established_ && !has_ended_ && !connection.failure(); }

    Connection connection;

private:
    std::optional<Failure> established(const Connection &) override
    {
        is_established_ = worker_.shared_.admission.establish(id_);
        if (!is_established_) {
            return eviction();
        }
        // A handshake that spans a reload was judged by the old trust.
        const Profile &current = *worker_.profile_;
        if (&connection.profile() != &current &&
            !connection.session().is_trusted_by(current.config)) {
            return loss_of_trust();
        }
        worker_.shared_.metrics.count_handshake(connection.session().resumed());
        return std::nullopt;
    }

    void moved(const Traffic &traffic) override { worker_.shared_.metrics.count_traffic(traffic); }

    // The counts come first, so that whoever has seen the log line finds them up to date.
    void ended(const Connection &) override
    {
        has_ended_ = true;
        worker_.shared_.admission.end(id_, is_established_);
        worker_.shared_.metrics.count_end(connection.failure());
        log_connection(connection);
        worker_.shared_.connection_ended();
        worker_.loop_.post([&worker = worker_, id = id_] { worker.connections_.erase(id); });
    }

    Worker &worker_;
    Id id_;
    bool is_established_ = false, has_ended_ = false;
};

Worker::Worker(Shared shared, std::shared_ptr<const Profile> profile)
    : shared_(std::move(shared)), profile_(std::move(profile)), thread_([this] {
          try {
              loop_.run();
          } catch (...) {
              shared_.crashed(std::current_exception());
          }
      })
{
}

Worker::~Worker()
{
    loop_.post([this] {
        for (auto &[id, served] : connections_) {
            served.connection.abort({"stopping", "the tunnel is stopping"});
        }
        loop_.stop();
    });
    thread_.join();
}

void Worker::serve(Id id, int fd, const SocketAddress &from)
{
    loop_.post([this, id, fd, from] {
        shared_.admission.start();
        Served *served = nullptr;
        try {
            served = &connections_.try_emplace(id, *this, id).first->second;
        } catch (const std::exception &error) {
            close(fd);
            shared_.admission.end(id, false);
            report_refusal(shared_.metrics, from, {"overloaded", error.what()});
            shared_.connection_ended();
            return;
        }
        served->connection.start(fd, from);
    });
}

void Worker::evict(Id id)
{
    loop_.post([this, id] {
        if (const auto found = connections_.find(id); found != connections_.end()) {
            found->second.connection.abort(eviction());
        }
    });
}

void Worker::adopt(std::shared_ptr<const Profile> profile, std::function<void(size_t)> done)
{
    loop_.post([this, profile = std::move(profile), done = std::move(done)] {
        profile_ = profile;
        done(close_untrusted());
    });
}

size_t Worker::close_untrusted()
{
    // A CA's signature takes a millisecond to check, and one peer may have many connections.
    std::map<std::string, bool> verdicts;
    size_t closed = 0;
    for (auto &[id, served] : connections_) {
        if (!served.is_live()) {
            continue;
        }
        const Session &session = served.connection.session();
        const auto [verdict, is_new] = verdicts.try_emplace(session.peer_chain_id());
        if (is_new) {
            verdict->second = session.is_trusted_by(profile_->config);
        }
        if (!verdict->second) {
            served.connection.abort(loss_of_trust());
            closed++;
        }
    }
    return closed;
}

} // namespace app
