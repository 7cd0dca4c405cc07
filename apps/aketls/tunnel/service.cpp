// The main thread accepts, takes signals, reloads and serves the metrics. Workers do all else.
#include "aketls/tunnel/service.h"

#include "aketls/tunnel/metrics_server.h"
#include "aketls/tunnel/process.h"
#include "aketls/tunnel/worker.h"
#include "common/text.h"

#include <fmt/core.h>

#include <unistd.h>

#include <csignal>
#include <deque>

namespace app
{
namespace
{

constexpr size_t queued_per_thread = 4;
constexpr std::chrono::seconds prune_interval{1};

size_t thread_count(const EndpointOptions &options)
{
    return options.threads != 0 ? static_cast<size_t>(options.threads) : usable_cores();
}

// Leaves enough descriptors to reload and to serve the metrics when full.
size_t connection_cap(const EndpointOptions &options)
{
    constexpr size_t per_loop = 3, per_process = 16;
    const size_t reserved = per_process + MetricsServer::max_requests +
                            (per_loop + queued_per_thread) * thread_count(options);
    const size_t limit = raise_descriptor_limit();
    const size_t per_connection = options.target.empty() ? 1 : 2;
    const size_t room = std::max<size_t>(1, (limit - std::min(limit, reserved)) / per_connection);
    const auto wanted = static_cast<size_t>(options.max_connections);
    if (wanted > room) {
        log_line(fmt::format("aketls: warning: the limit of {} open files leaves room for {} "
                             "connections, not {}; raise it with ulimit -n or LimitNOFILE",
                             limit, room, wanted));
    }
    return wanted != 0 ? std::min(wanted, room) : room;
}

Admission::Limits limits_for(const EndpointOptions &options)
{
    const auto handshakes = static_cast<size_t>(options.max_handshakes);
    return {connection_cap(options), handshakes,
            std::min(handshakes, queued_per_thread * thread_count(options)),
            options.role == Role::server};
}

class Service
{
public:
    explicit Service(Endpoint &endpoint)
        : endpoint_(endpoint), options_(endpoint.options()), limits_(limits_for(options_))
    {
    }

    void run()
    {
        listener_.emplace(loop_, Address::parse(options_.listen), endpoint_.listen_addresses(),
                          [this] { accept(); });
        // Accepted sockets inherit it, so an application never sees a failure as a clean end.
        set_reset_on_close(listener_->fd(), options_.role == Role::client);
        if (!options_.metrics.empty()) {
            serve_metrics();
        }
        start_workers();
        prune_sessions();
        log_line("listening on " + listener_->name());
        loop_.run();
    }

private:
    void serve_metrics()
    {
        MetricsServer::Pages pages;
        pages.metrics = [this] {
            return metrics_.render(admission_.counts(), limits_.connections,
                                   endpoint_.profile()->config);
        };
        pages.is_healthy = [this] { return !is_draining_; };
        metrics_server_.emplace(loop_, Address::parse(options_.metrics),
                                endpoint_.metrics_addresses(), std::move(pages));
        log_line("metrics on " + metrics_server_->name());
    }

    void start_workers()
    {
        Worker::Shared shared{admission_, metrics_, {}, {}};
        shared.connection_ended = [this] {
            if (is_draining_) {
                loop_.post([this] { stop_if_drained(); });
            }
        };
        shared.crashed = [this](const std::exception_ptr &error) {
            loop_.post([error] { std::rethrow_exception(error); });
        };
        for (size_t left = thread_count(options_); left > 0; left--) {
            workers_.emplace_back(shared, endpoint_.profile());
        }
    }

    Worker &worker_for(Admission::Id id) { return workers_[id % workers_.size()]; }

    void accept()
    {
        const auto accepted =
            listener_ && admission_.has_room() ? listener_->accept() : std::nullopt;
        if (!accepted) {
            return;
        }
        const Admission::Verdict verdict = admission_.admit();
        if (verdict.evicted) {
            worker_for(*verdict.evicted).evict(*verdict.evicted);
        }
        if (verdict.id) {
            worker_for(*verdict.id).serve(*verdict.id, accepted->fd, accepted->from);
            return;
        }
        set_reset_on_close(accepted->fd, true);
        close(accepted->fd);
        report_refusal(metrics_, accepted->from,
                       {"overloaded", fmt::format("{} connections are open; see --max-connections",
                                                  limits_.connections)});
    }

    void prune_sessions()
    {
        if (SessionCache *cache = endpoint_.profile()->config.cache()) {
            cache->prune();
            prune_timer_.set(Clock::now() + prune_interval, [this] { prune_sessions(); });
        }
    }

    void on_signal(int signal)
    {
        if (signal == SIGHUP) {
            reload();
        } else if (!is_draining_) {
            drain();
        } else {
            loop_.stop();
        }
    }

    void reload()
    {
        const std::shared_ptr<const Profile> old = endpoint_.profile();
        try {
            endpoint_.reload();
        } catch (const std::exception &error) {
            metrics_.count_reload(false);
            LogRecord("reload").word("result", "failed").text("error", error.what()).write();
            return;
        }
        if (SessionCache *cache = old->config.cache()) {
            cache->close();
        }

        // The last worker to finish writes the line, which thus means that all of it has happened.
        struct Progress {
            std::atomic<size_t> finished{0}, closed{0};
        };
        const auto done = [this, progress = std::make_shared<Progress>(),
                           total = workers_.size()](size_t closed) {
            progress->closed += closed;
            if (++progress->finished == total) {
                metrics_.count_reload(true);
                LogRecord("reload").word("result", "ok").number("closed", progress->closed).write();
            }
        };
        for (Worker &worker : workers_) {
            worker.adopt(endpoint_.profile(), done);
        }
    }

    void drain()
    {
        is_draining_ = true;
        listener_.reset();
        LogRecord("stopping").number("connections", admission_.counts().connections).write();
        drain_timer_.set(Clock::now() + from_seconds(options_.drain_timeout),
                         [this] { loop_.stop(); });
        stop_if_drained();
    }

    void stop_if_drained()
    {
        if (admission_.counts().connections == 0) {
            loop_.stop();
        }
    }

    Endpoint &endpoint_;
    const EndpointOptions &options_;
    const Admission::Limits limits_;
    Loop loop_;
    Signals signals_{loop_, [this](int signal) { on_signal(signal); }};
    Timer drain_timer_{loop_}, prune_timer_{loop_};
    Admission admission_{limits_, [this] { loop_.post([this] { accept(); }); }};
    Metrics metrics_;
    std::optional<Listener> listener_;
    std::optional<MetricsServer> metrics_server_;
    std::atomic<bool> is_draining_{false};
    // Last, since their threads use the rest. Destroying them aborts what has not drained.
    std::deque<Worker> workers_;
};

} // namespace

void run_service(Endpoint &endpoint)
{
    Service(endpoint).run();
}

} // namespace app
