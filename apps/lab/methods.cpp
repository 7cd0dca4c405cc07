// aketls-lab methods: what each sampling method offers, in general or at one σ.
#include "common/text.h"
#include "lab/commands.h"
#include "lab/json.h"
#include "lab/sampler.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <optional>

namespace app
{
namespace
{

struct Options {
    std::string sigma;
    bool json = false;
};

// Without --sigma, it has neither a report nor a refusal.
struct Row {
    const gauss_method_info *method;
    std::optional<gauss_report> report;
    std::string refusal;
};

const char *timing_of(const gauss_method_info &method)
{
    return method.timing == GAUSS_CONSTANT_TIME ? "constant" : "variable";
}

std::string as_json(const std::vector<Row> &rows)
{
    Json root = Json::array();
    for (const auto &[method, report, refusal] : rows) {
        Json entry = {{"name", method->name},           {"summary", method->summary},
                      {"min_sigma", method->min_sigma}, {"max_sigma", method->max_sigma},
                      {"timing", timing_of(*method)},   {"exact", method->exact}};
        if (report) {
            entry["sigma"] = report->sigma;
            entry["table_bytes"] = report->table_bytes;
            entry["log2_distance"] = report->log2_distance;
            entry["max_deviation"] = report->max_deviation;
        } else if (!refusal.empty()) {
            entry["refused"] = refusal;
        }
        root.push_back(entry);
    }
    return root.dump(2) + '\n';
}

std::string as_text(const std::vector<Row> &rows)
{
    std::vector<std::string> entries;
    for (const auto &[method, report, refusal] : rows) {
        std::string entry = fmt::format("{}: {}\n  sigma {} to {}, {} time, {}\n", method->name,
                                        method->summary, method->min_sigma, method->max_sigma,
                                        timing_of(*method), method->exact ? "exact" : "inexact");
        if (report) {
            entry += fmt::format("  at sigma {}: {} bytes of tables, distance at most 2^{:.1f}\n",
                                 report->sigma, report->table_bytes, shown_distance(*report));
        } else if (!refusal.empty()) {
            entry += fmt::format("  refused: {}\n", refusal);
        }
        entries.push_back(entry);
    }
    return join(entries, "\n");
}

void run(const Options &options, bool at_sigma)
{
    std::vector<Row> rows;
    for (const gauss_method_info *method : all_methods()) {
        Row &row = rows.emplace_back(Row{method, {}, {}});
        try {
            if (at_sigma) {
                row.report = Sampler(config_of(method->name, options.sigma)).report();
            }
        } catch (const Unsuitable &refusal) {
            row.refusal = refusal.what();
        }
    }
    print(options.json ? as_json(rows) : as_text(rows));
}

} // namespace

void define_methods(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("methods", "List the sampling methods");
    const Option sigma =
        command.text("--sigma", "S", options->sigma, "Also say what each delivers at this sigma");
    command.flag("--json", options->json, "Print JSON");
    command.action([options, sigma] { run(*options, sigma.given()); });
}

} // namespace app
