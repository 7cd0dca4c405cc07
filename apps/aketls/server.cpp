// aketls server: authenticates clients and echoes what they send.
#include "aketls/commands.h"
#include "aketls/echo_stream.h"
#include "aketls/endpoint_options.h"
#include "common/text.h"

#include <fmt/core.h>

#include <unordered_map>

namespace app
{
namespace
{

constexpr std::chrono::seconds drain_time{2};

struct Options {
    std::string listen;
    EndpointOptions endpoint{Role::server};
};

// A name that was only claimed has other keys, so that no search for `peer=` finds an impostor.
std::string peer_fields(const Session &session)
{
    if (session.established()) {
        const Peer peer = session.peer();
        return fmt::format(" peer={} fingerprint={} set={} hybrid={}", quote(peer.name),
                           peer.fingerprint, session.set(), session.is_hybrid() ? "yes" : "no");
    }
    if (const auto &peer = session.refused_peer()) {
        return fmt::format(" claimed_name={} claimed_sha256={}", quote(peer->name),
                           peer->fingerprint);
    }
    return "";
}

void log_connection(const Connection &connection, const std::string &from, Clock::time_point since,
                    const std::string &error)
{
    log_line(fmt::format("connection result={} from={}{} received={} sent={} seconds={:.3f}{}",
                         error.empty() ? "ok" : "failed", from, peer_fields(connection.session()),
                         connection.data_received(), connection.data_sent(),
                         in_seconds(Clock::now() - since),
                         error.empty() ? "" : " error=" + quote(error)));
}

class Server
{
public:
    Server(const Config &config, Timeouts timeouts) : config_(config), timeouts_(timeouts) {}

    // Returns after SIGTERM or SIGINT, once the last connection has ended.
    void run(const Address &address)
    {
        loop_.on_stop_signal([this] { listener_ ? drain() : abort_all(); });
        listener_.emplace(
            loop_, address,
            [this](auto socket, const std::string &from) { serve(std::move(socket), from); },
            [](std::error_code error) {
                log_line("aketls: warning: cannot accept, and will retry: " + error.message());
            });
        log_line("listening on " + listener_->address().to_string());
        loop_.run();
    }

private:
    void serve(std::unique_ptr<Stream> socket, const std::string &from)
    {
        const Clock::time_point since = Clock::now();
        Connection::Events events;
        events.established = [this](const Connection &) { return make_echo_stream(loop_); };
        events.ended = [this, from, since](const Connection &ended, const std::string &error) {
            log_connection(ended, from, since, error);
            connections_.erase(&ended);
            stop_if_drained();
        };
        try {
            const auto connection = std::make_shared<Connection>(
                loop_, config_, "", std::move(socket), timeouts_, std::move(events));
            connections_.emplace(connection.get(), connection);
            connection->start(since);
        } catch (const std::exception &error) {
            log_line(fmt::format("connection result=failed from={} error={}", from,
                                 quote(error.what())));
        }
    }

    void drain()
    {
        listener_.reset();
        log_line(fmt::format("stopping connections={}", connections_.size()));
        drain_timer_.set(Clock::now() + drain_time, [this] { abort_all(); });
        stop_if_drained();
    }

    void abort_all()
    {
        while (!connections_.empty()) {
            connections_.begin()->second->abort("the server is stopping");
        }
    }

    void stop_if_drained()
    {
        if (!listener_ && connections_.empty()) {
            loop_.stop();
        }
    }

    const Config &config_;
    Timeouts timeouts_;
    Loop loop_;
    Timer drain_timer_{loop_};
    std::optional<Listener> listener_;
    std::unordered_map<const Connection *, std::shared_ptr<Connection>> connections_;
};

void run(const Options &options)
{
    const Address address = Address::parse(options.listen);
    const Config config = options.endpoint.load_config();
    Server(config, options.endpoint.timeouts()).run(address);
}

} // namespace

void define_server(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("server", "Authenticate clients and echo their data");
    command.text("--listen", "ADDR", options->listen, "HOST:PORT, [V6]:PORT or unix:PATH")
        .required();
    options->endpoint.define(command);
    command.action([options] { run(*options); });
}

} // namespace app
