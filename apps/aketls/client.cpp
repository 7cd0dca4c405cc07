// aketls client: joins standard input and output to an authenticated connection.
#include "aketls/commands.h"
#include "aketls/endpoint_options.h"
#include "aketls/stdio_stream.h"
#include "common/error.h"
#include "common/text.h"

#include <fmt/core.h>

namespace app
{
namespace
{

struct Options {
    std::string address;
    std::string name;
    EndpointOptions endpoint{Role::client};
};

void report(const Connection &connection, const Address &address, Clock::duration elapsed)
{
    const Session &session = connection.session();
    const Wire &wire = connection.wire();
    const Peer peer = session.peer();
    log_line(fmt::format("connected to {}\n"
                         "  suite        {}\n"
                         "  set          {}\n"
                         "  hybrid       {}\n"
                         "  peer         {}\n"
                         "  fingerprint  {}\n"
                         "  handshake    {} bytes ({} sent, {} received) in {:.2f} ms",
                         address.to_string(), session.suite(), session.set(),
                         session.is_hybrid() ? "yes" : "no", quote(peer.name), peer.fingerprint,
                         wire.bytes_sent() + wire.bytes_received(), wire.bytes_sent(),
                         wire.bytes_received(), 1000 * in_seconds(elapsed)));
}

std::string describe_refusal(const Session &session, const std::string &server_name)
{
    const auto &peer = session.refused_peer();
    return peer ? fmt::format("\n  expected     {}\n  presented    {}\n  fingerprint  {}",
                              quote(server_name), quote(peer->name), peer->fingerprint)
                : "";
}

// Runs one connection to its end. Returns why it failed, or nothing after a clean close.
std::string converse(const Config &config, const Address &address, const std::string &server_name,
                     Timeouts timeouts)
{
    Loop loop;
    std::string failure;
    const auto finish = [&](const std::string &error) {
        failure = error;
        loop.stop();
    };

    const Clock::time_point since = Clock::now();
    Connection::Events events;
    events.established = [&](const Connection &connection) {
        report(connection, address, Clock::now() - since);
        return make_stdio_stream(loop);
    };
    events.ended = [&](const Connection &connection, const std::string &error) {
        finish(error + describe_refusal(connection.session(), server_name));
    };

    Timer connect_timer(loop);
    connect_timer.set(since + timeouts.handshake, [&] { finish("cannot connect: timed out"); });
    std::shared_ptr<Connection> connection;
    loop.connect(address, [&](std::error_code error, std::unique_ptr<Stream> socket) {
        connect_timer.cancel();
        if (error) {
            finish("cannot connect: " + error.message());
            return;
        }
        connection = std::make_shared<Connection>(loop, config, server_name, std::move(socket),
                                                  timeouts, events);
        connection->start(since);
    });
    loop.run();
    return failure;
}

void run(const Options &options)
{
    const Address address = Address::parse(options.address);
    const std::string &server_name = options.name.empty() ? address.host : options.name;
    if (server_name.empty()) {
        throw UsageError("a Unix socket has no host name; give the server's name with --name");
    }
    const Config config = options.endpoint.load_config();
    const std::string failure = converse(config, address, server_name, options.endpoint.timeouts());
    if (!failure.empty()) {
        throw Error(address.to_string() + ": " + failure);
    }
}

} // namespace

void define_client(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("client", "Join standard input and output to a server");
    command.text("ADDR", "", options->address, "HOST:PORT, [V6]:PORT or unix:PATH").required();
    options->endpoint.define(command);
    command.text("--name", "NAME", options->name,
                 "The name that the server must prove (default: the host in ADDR)");
    command.action([options] { run(*options); });
}

} // namespace app
