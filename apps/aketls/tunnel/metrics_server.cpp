#include "aketls/tunnel/metrics_server.h"

#include "aketls/net/socket.h"
#include "common/text.h"

#include <fmt/core.h>

namespace app
{
namespace
{

constexpr size_t max_request_bytes = 8192;
constexpr std::chrono::seconds request_time{10};

std::string respond(std::string_view request, const MetricsServer::Pages &pages)
{
    const std::string_view method = request.substr(0, request.find(' '));
    const std::string_view rest = request.substr(std::min(method.size() + 1, request.size()));
    const std::string_view path = rest.substr(0, rest.find_first_of(" ?\r\n"));
    const auto response = [&](const char *status, const std::string &body,
                              const char *format = "") {
        return fmt::format("HTTP/1.1 {}\r\nContent-Type: text/plain{}; charset=utf-8\r\n"
                           "Content-Length: {}\r\nAllow: GET, HEAD\r\nConnection: close\r\n\r\n{}",
                           status, format, body.size(), method == "HEAD" ? "" : body);
    };
    if (method != "GET" && method != "HEAD") {
        return response("405 Method Not Allowed", "use GET\n");
    }
    if (path == "/metrics") {
        return response("200 OK", pages.metrics(), "; version=0.0.4");
    }
    if (path == "/healthz") {
        return pages.is_healthy() ? response("200 OK", "ok\n")
                                  : response("503 Service Unavailable", "stopping\n");
    }
    return response("404 Not Found", "try /metrics or /healthz\n");
}

} // namespace

class MetricsServer::Exchange
{
public:
    Exchange(MetricsServer &server, int fd)
        : server_(server), socket_(server.loop_, fd, [this] { advance(); }), timer_(server.loop_)
    {
        timer_.set(Clock::now() + request_time, [this] { destroy(); });
    }

    // May destroy the exchange.
    void advance()
    {
        while (response_.empty()) {
            std::array<uint8_t, 1024> piece{};
            const Transfer got = socket_.read(piece.data(), piece.size());
            request_.append(piece.data(), piece.data() + got.count);
            if (got.ended || got.error || request_.size() > max_request_bytes) {
                return destroy();
            }
            if (got.count == 0) {
                return;
            }
            if (request_.find("\n\r\n") != std::string::npos ||
                request_.find("\n\n") != std::string::npos) {
                response_ = respond(request_, server_.pages_);
            }
        }
        const Transfer put =
            socket_.write(reinterpret_cast<const uint8_t *>(response_.data()), response_.size());
        if (response_.erase(0, put.count).empty() || put.error) {
            destroy();
        }
    }

private:
    void destroy()
    {
        server_.exchanges_.remove_if([self = this](const Exchange &one) { return &one == self; });
    }

    MetricsServer &server_;
    Socket socket_;
    Timer timer_;
    std::string request_, response_;
};

MetricsServer::MetricsServer(Loop &loop, const Address &address,
                             const std::vector<SocketAddress> &candidates, Pages pages)
    : loop_(loop), pages_(std::move(pages)),
      listener_(loop, address, candidates, [this] { accept(); })
{
}

MetricsServer::~MetricsServer() = default;

void MetricsServer::accept()
{
    const auto accepted = listener_.accept();
    if (!accepted) {
        return;
    }
    if (exchanges_.size() == max_requests) {
        exchanges_.pop_front();
    }
    try {
        exchanges_.emplace_back(*this, accepted->fd).advance();
    } catch (const std::exception &error) {
        log_line(std::string("aketls: warning: cannot serve the metrics: ") + error.what());
    }
}

} // namespace app
