// aketls-lab exchange: CPU time of the bare key exchange, beside the paper's implementation.
#include "common/error.h"
#include "common/text.h"
#include "lab/commands.h"
#include "lab/exchange_rows.h"
#include "lab/machine.h"
#include "lab/measure.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>

namespace app
{
namespace
{

constexpr long warm_up_count = 2;
constexpr long round_count = 10;

struct Options {
    std::vector<std::string> sets;
    long count = 100;
    bool json = false;
};

struct Result {
    std::string name;
    Spread exchange_us;
    std::optional<Spread> beta_us;
};

struct SetReport {
    std::string set;
    std::vector<Result> rows; // aketls's is the last

    double ratio_to_aketls(const Result &row) const
    {
        return row.exchange_us.mean / rows.back().exchange_us.mean;
    }
};

struct Times {
    std::vector<double> exchange_us, beta_us;
};

void run_round(Times &times, const std::string &set, const ExchangeRow &row, long count)
{
    for (long i = 0; i < count; i++) {
        const double start = thread_cpu_us();
        const bool agreed = row.exchange();
        times.exchange_us.push_back(thread_cpu_us() - start);
        if (!agreed) {
            throw Error(set + ", " + row.name + ": the two parties derived different keys");
        }
    }
    for (long i = 0; row.draw_beta && i < count; i++) {
        const double start = thread_cpu_us();
        row.draw_beta();
        times.beta_us.push_back(thread_cpu_us() - start);
    }
}

// The rows take turns, so that a change in the machine's load meets all of them.
SetReport measure_set(const std::string &set, long count)
{
    const std::vector<ExchangeRow> rows = exchange_rows(set);
    for (const ExchangeRow &row : rows) {
        Times discarded;
        run_round(discarded, set, row, warm_up_count);
    }
    std::vector<Times> times(rows.size());
    for (long left = count; left > 0; left -= round_count) {
        for (size_t row = 0; row < rows.size(); row++) {
            run_round(times[row], set, rows[row], std::min(left, round_count));
        }
    }

    SetReport report{set, {}};
    for (size_t row = 0; row < rows.size(); row++) {
        report.rows.push_back({rows[row].name, spread_of(times[row].exchange_us), {}});
        if (rows[row].draw_beta) {
            report.rows.back().beta_us = spread_of(times[row].beta_us);
        }
    }
    return report;
}

Json json_of(const Spread &us)
{
    return {{"mean", us.mean}, {"median", us.median}, {"p99", us.p99}};
}

std::string as_json(const std::vector<SetReport> &reports, long count)
{
    Json entries = Json::array();
    for (const SetReport &report : reports) {
        for (const Result &row : report.rows) {
            Json entry = {{"set", report.set},
                          {"implementation", row.name},
                          {"cpu_us", json_of(row.exchange_us)},
                          {"ratio_to_aketls", report.ratio_to_aketls(row)}};
            if (row.beta_us) {
                entry["beta_us"] = json_of(*row.beta_us);
            }
            entries.push_back(entry);
        }
    }
    const Json root = {
        {"machine", json_of(this_machine())}, {"count", count}, {"exchanges", entries}};
    return root.dump(2) + '\n';
}

std::string as_text(const std::vector<SetReport> &reports, long count)
{
    std::string out =
        fmt::format("{}\nThread CPU time of both parties in microseconds, {} exchanges each\n",
                    text_of(this_machine()), count);
    for (const SetReport &report : reports) {
        const bool compared = report.rows.size() > 1;
        out += fmt::format("\n{:<12}{:>10}{:>10}{:>10}", report.set, "mean", "median", "p99");
        out += compared ? fmt::format("{:>14}{:>17}\n", "times aketls", "beta polynomial") : "\n";
        for (const Result &row : report.rows) {
            const Spread &us = row.exchange_us;
            out += fmt::format("  {:<10}{:>10.1f}{:>10.1f}{:>10.1f}", row.name, us.mean, us.median,
                               us.p99);
            if (row.beta_us) {
                out += fmt::format("{:>14.2f}{:>17.1f}", report.ratio_to_aketls(row),
                                   row.beta_us->mean);
            }
            out += '\n';
        }
    }
    return out;
}

void run(const Options &options)
{
    const std::vector<std::string> known = exchange_sets();
    for (const std::string &set : options.sets) {
        if (std::find(known.begin(), known.end(), set) == known.end()) {
            throw UsageError("no parameter set is named " + quote(set) + "; this build has " +
                             join(known, ", "));
        }
    }
    std::vector<SetReport> reports;
    for (const std::string &set : options.sets.empty() ? known : options.sets) {
        reports.push_back(measure_set(set, options.count));
    }
    print(options.json ? as_json(reports, options.count) : as_text(reports, options.count));
}

} // namespace

void define_exchange(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command =
        program.subcommand("exchange", "Time the key exchange beside the paper's implementation");
    command.list("--set", "SET", options->sets, "May repeat; by default, all");
    command.integer("--count", options->count, 1, 1000000, "Timed exchanges for each row");
    command.flag("--json", options->json, "Print JSON");
    command.action([options] { run(*options); });
}

} // namespace app
