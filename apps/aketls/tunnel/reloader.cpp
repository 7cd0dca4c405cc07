#include "aketls/tunnel/reloader.h"

#include "aketls/tunnel/process.h"
#include "common/text.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace app
{
namespace
{

// A dead network file system can hold a read for ever. After this long, a request starts another.
constexpr std::chrono::seconds patience{10};
constexpr long max_stuck_readers = 8;
constexpr size_t max_logged_problems = 8;

std::string describe(const std::exception_ptr &error)
{
    try {
        std::rethrow_exception(error);
    } catch (const std::exception &caught) {
        return caught.what();
    }
}

} // namespace

// One configuration on its way to all of the workers.
struct Reloader::Round {
    std::shared_ptr<const Config> config;
    size_t workers_left;
    // A signature takes a millisecond to check, and one peer may have many connections.
    std::unordered_map<std::string, bool> verdicts{}; // the helper's
};

Reloader::Reloader(Loop &loop, Endpoint &endpoint, std::deque<Worker> &workers, Metrics &metrics)
    : loop_(loop), endpoint_(endpoint), workers_(workers), metrics_(metrics),
      config_(endpoint.take_config()), credentials_(endpoint.options().credentials),
      patience_(loop), helper_(loop)
{
    // Its thread starts now, since a reload that is half done cannot go without.
    helper_.run(trim_heap);
}

void Reloader::request()
{
    is_wanted_ = true;
    if (phase_ == Phase::overdue && readers_.use_count() <= max_stuck_readers) {
        leave_reader();
    }
    if (phase_ == Phase::idle) {
        is_wanted_ = false;
        try {
            load(readers_.use_count() <= max_stuck_readers);
        } catch (const std::exception &error) {
            finish({error.what()}, std::nullopt);
        }
    }
}

void Reloader::leave_reader()
{
    reader_.reset();
    has_left_a_reader_ = true;
    phase_ = Phase::idle;
}

void Reloader::load(bool with_keys)
{
    notify_supervisor("RELOADING=1");
    if (!reader_) {
        reader_ = std::make_unique<Helper>(loop_);
    }
    is_at_keys_ = with_keys ? std::make_shared<std::atomic<bool>>(false) : nullptr;
    const auto result = std::make_shared<std::optional<Endpoint::Reloaded>>();
    reader_->run(
        [&endpoint = endpoint_, result, config = config_, credentials = credentials_,
         is_at_keys = is_at_keys_,
         counted = readers_] { *result = endpoint.reload(*config, credentials, is_at_keys.get()); },
        [this, result](const std::exception_ptr &error) {
            patience_.cancel();
            phase_ = Phase::idle;
            error ? finish({describe(error)}, std::nullopt) : adopt(std::move(**result));
        });
    phase_ = Phase::loading;
    patience_.set(Clock::now() + patience, [this] { give_up(); });
}

// Removals need no key, so a reload that is stuck on one starts again without. Any other still
// counts if it ends before another is asked for.
void Reloader::give_up()
{
    if (is_at_keys_ && *is_at_keys_) {
        leave_reader();
        load(/* with_keys */ false);
        return;
    }
    phase_ = Phase::overdue;
    log_line("aketls: warning: the reload is stuck on a file; another SIGHUP starts afresh");
    notify_supervisor("READY=1");
    if (is_wanted_) {
        request();
    }
}

void Reloader::adopt(Endpoint::Reloaded reloaded)
{
    phase_ = Phase::judging;
    problems_ = std::move(reloaded.problems);
    closed_ = 0;
    credentials_ = std::move(reloaded.credentials);
    retired_.push_back(std::exchange(config_, std::move(reloaded.config)));
    helper_.run([old = retired_.back()->core()] {
        if (old->cache) {
            old->cache->close();
        }
    });
    start_round();
}

void Reloader::start_round()
{
    const auto round = std::make_shared<Round>(Round{config_, workers_.size()});
    round_ = round;
    for (Worker &worker : workers_) {
        worker.adopt(config_, [this, round, &worker](std::vector<Worker::Member> members) {
            loop_.post([this, round, &worker, members = std::move(members)]() mutable {
                judge(round, worker, std::move(members));
            });
        });
    }
}

void Reloader::judge(const std::shared_ptr<Round> &round, Worker &worker,
                     std::vector<Worker::Member> members)
{
    // All are untrusted until cleared, so a failure closes those that are left.
    const auto untrusted = std::make_shared<std::vector<Worker::Id>>(members.size());
    std::transform(members.begin(), members.end(), untrusted->begin(),
                   [](const Worker::Member &member) { return member.id; });
    auto find_untrusted = [round, untrusted, members = std::move(members)] {
        for (size_t i = members.size(); i-- > 0;) {
            const auto &session = members[i].session;
            const auto [verdict, is_new] = round->verdicts.try_emplace(session->peer_chain_id());
            if (is_new) {
                verdict->second = session->is_trusted_by(*round->config);
            }
            if (verdict->second) {
                (*untrusted)[i] = untrusted->back();
                untrusted->pop_back();
            }
        }
    };
    // The log line comes after the last worker's part, and so means that all of it has happened.
    const auto count = [this, round](size_t closed) {
        loop_.post([this, round, closed] {
            closed_ += closed;
            if (--round->workers_left == 0) {
                round->config.reset();
                tidy();
                // Waits until the old trust is freed. While `round` lives, no other starts.
                helper_.run([] {}, [this, round](const auto &) { finish(problems_, closed_); });
            }
        });
    };
    helper_.run(std::move(find_untrusted), [this, untrusted, count,
                                            &worker](const std::exception_ptr &error) {
        if (error) {
            problems_.push_back("cannot judge the open connections: " + describe(error));
        }
        worker.close_untrusted(std::move(*untrusted), count);
    });
}

void Reloader::finish(const std::vector<std::string> &problems, std::optional<size_t> closed)
{
    phase_ = Phase::idle;
    for (size_t i = 1; i < std::min(problems.size(), max_logged_problems); i++) {
        log_line("aketls: warning: " + problems[i]);
    }
    metrics_.count_reload(problems.empty());
    LogRecord record("reload");
    record.word("result", problems.empty() ? "ok" : "failed");
    if (!problems.empty()) {
        record.message("error", problems.front());
    }
    if (closed) {
        record.number("closed", *closed);
    }
    record.write();
    notify_supervisor("READY=1");
    tidy();
    if (is_wanted_) {
        request();
    }
}

void Reloader::tidy()
{
    if (phase_ == Phase::judging && round_.expired()) {
        start_round();
    }
    const auto unused = std::partition(retired_.begin(), retired_.end(),
                                       [](const auto &config) { return config.use_count() > 1; });
    if (unused != retired_.end()) {
        decltype(retired_) doomed(std::make_move_iterator(unused),
                                  std::make_move_iterator(retired_.end()));
        retired_.erase(unused, retired_.end());
        helper_.run([doomed = std::move(doomed)]() mutable {
            doomed.clear();
            trim_heap();
        });
    }
    if (SessionCache *cache = config_->cache()) {
        cache->prune();
    }
}

} // namespace app
