// aketls-lab sampler-speed: CPU time of a sample, randomness included, for each method and σ.
#include "common/text.h"
#include "lab/commands.h"
#include "lab/machine.h"
#include "lab/measure.h"
#include "lab/sampler.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

namespace app
{
namespace
{

constexpr double min_round_ns = 2e6;

struct Options {
    std::vector<std::string> methods, sigmas, rectangles;
    long rounds = 15;
    bool weight_table = false;
    bool json = false;
};

// Over the rounds, in nanoseconds a sample.
struct Timing {
    double median, min, max;
};

class Stopwatch
{
public:
    // Builds the sampler, and warms it up while finding a count that fills a round.
    explicit Stopwatch(const gauss_config &config)
        : start_us_(thread_cpu_us()), sampler_(config), setup_us_(thread_cpu_us() - start_us_)
    {
        while (draw_ns() < min_round_ns) {
            count_ *= 2;
        }
    }

    void run_round() { rounds_ns_.push_back(draw_ns() / static_cast<double>(count_)); }

    double setup_us() const { return setup_us_; }
    size_t table_bytes() const { return sampler_.report().table_bytes; }

    Timing timing() const
    {
        std::vector<double> ns = rounds_ns_;
        std::sort(ns.begin(), ns.end());
        return {ns[ns.size() / 2], ns.front(), ns.back()};
    }

private:
    double draw_ns()
    {
        const double start_us = thread_cpu_us();
        sampler_.draw(count_, [](const std::vector<int64_t> &) { return true; });
        return (thread_cpu_us() - start_us) * 1e3;
    }

    double start_us_;
    Sampler sampler_;
    double setup_us_;
    size_t count_ = Sampler::block_size;
    std::vector<double> rounds_ns_;
};

// A method with its options.
struct Variant {
    std::string method;
    unsigned rectangles = 0; // or the default
    bool weight_table = false;

    std::string name() const
    {
        return method + (rectangles != 0 ? fmt::format(" {}", rectangles) : "");
    }
};

unsigned parse_rectangles(const std::string &text)
{
    unsigned count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || end != text.data() + text.size() || count == 0) {
        throw UsageError("--rectangles: " + quote(text) + " is not a positive count");
    }
    return count;
}

std::vector<Variant> variants_of(const Options &options)
{
    std::vector<Variant> variants;
    for (const std::string &method : options.methods) {
        if (method == "discrete-ziggurat" && !options.rectangles.empty()) {
            for (const std::string &count : options.rectangles) {
                variants.push_back({method, parse_rectangles(count)});
            }
        } else {
            variants.push_back({method, 0, options.weight_table && method == "rejection"});
        }
    }
    return variants;
}

struct Row {
    Variant variant;
    std::string sigma;
    std::string skipped; // why, or empty
    Timing system{}, seeded{};
    double setup_us = 0;
    size_t table_bytes = 0;
};

// The methods take turns, so that a change in the machine's load meets all of them.
std::vector<Row> measure_at(const std::string &sigma, const Options &options)
{
    struct Entrant {
        size_t row;
        Stopwatch system, seeded;
    };
    constexpr uint8_t seed[] = {0};
    std::vector<Row> rows;
    std::vector<Entrant> entrants;

    for (const Variant &variant : variants_of(options)) {
        gauss_config system = config_of(variant.method.c_str(), sigma);
        system.rectangles = variant.rectangles;
        system.weight_table = variant.weight_table;
        gauss_config seeded = system;
        seeded.seed = seed;
        seeded.seed_len = sizeof seed;
        rows.push_back({variant, sigma, {}});
        try {
            entrants.push_back({rows.size() - 1, Stopwatch(system), Stopwatch(seeded)});
        } catch (const Unsuitable &refusal) {
            rows.back().skipped = refusal.what();
        }
    }
    for (long round = 0; round < options.rounds; round++) {
        for (Entrant &entrant : entrants) {
            entrant.system.run_round();
            entrant.seeded.run_round();
        }
    }
    for (const auto &[index, system, seeded] : entrants) {
        Row &row = rows[index];
        row.system = system.timing();
        row.seeded = seeded.timing();
        row.setup_us = std::min(system.setup_us(), seeded.setup_us());
        row.table_bytes = system.table_bytes();
    }
    return rows;
}

Json json_of(const Timing &ns)
{
    return {{"median", ns.median}, {"min", ns.min}, {"max", ns.max}};
}

std::string as_json(const std::vector<Row> &rows, long rounds)
{
    Json entries = Json::array();
    for (const Row &row : rows) {
        Json entry = {{"method", row.variant.method}, {"sigma", row.sigma}};
        if (row.variant.rectangles != 0) {
            entry["rectangles"] = row.variant.rectangles;
        }
        if (row.skipped.empty()) {
            entry["ns_per_sample"] = {{"system", json_of(row.system)},
                                      {"seeded", json_of(row.seeded)}};
            entry["setup_us"] = row.setup_us;
            entry["table_bytes"] = row.table_bytes;
        } else {
            entry["skipped"] = row.skipped;
        }
        entries.push_back(entry);
    }
    const Json root = {
        {"machine", json_of(this_machine())}, {"rounds", rounds}, {"samplers", entries}};
    return root.dump(2) + '\n';
}

std::string text_of(const Timing &ns)
{
    return fmt::format("{:.1f} ({:.1f}-{:.1f})", ns.median, ns.min, ns.max);
}

std::string as_text(const std::vector<Row> &rows, long rounds)
{
    std::string out =
        fmt::format("{}\nThread CPU time in nanoseconds a sample: median (range) of {} rounds\n",
                    text_of(this_machine()), rounds);
    const std::string *sigma = nullptr;
    for (const Row &row : rows) {
        if (sigma == nullptr || *sigma != row.sigma) {
            sigma = &row.sigma;
            out += fmt::format("\n{:<25}{:>25}{:>25}{:>12}{:>13}\n", "sigma " + *sigma,
                               "system-keyed", "seeded", "set-up us", "table bytes");
        }
        out += fmt::format("  {:<23}", row.variant.name());
        out += row.skipped.empty()
                   ? fmt::format("{:>25}{:>25}{:>12.0f}{:>13}\n", text_of(row.system),
                                 text_of(row.seeded), row.setup_us, row.table_bytes)
                   : fmt::format("skipped: {}\n", row.skipped);
    }
    return out;
}

void run(Options options)
{
    if (options.methods.empty()) {
        for (const gauss_method_info *method : all_methods()) {
            options.methods.emplace_back(method->name);
        }
    }
    if (options.sigmas.empty()) {
        options.sigmas = {"3.397", "215", "1e4", "1e9"};
    }
    // A mistake in the last one should not cost the time of all the others.
    std::for_each(options.sigmas.begin(), options.sigmas.end(), parse_sigma);

    std::vector<Row> rows;
    for (const std::string &sigma : options.sigmas) {
        const std::vector<Row> more = measure_at(sigma, options);
        rows.insert(rows.end(), more.begin(), more.end());
    }
    print(options.json ? as_json(rows, options.rounds) : as_text(rows, options.rounds));
}

} // namespace

void define_sampler_speed(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("sampler-speed", "Time the sampling methods");
    command.list("--method", "M", options->methods, "May repeat; by default, all");
    command.list("--sigma", "S", options->sigmas, "May repeat; by default 3.397, 215, 1e4 and 1e9");
    command.list("--rectangles", "N", options->rectangles,
                 "discrete-ziggurat: a row for each count; may repeat");
    command.flag("--weight-table", options->weight_table,
                 "rejection: precompute each value's weight");
    command.integer("--rounds", options->rounds, 1, 10000, "Timed rounds for each row");
    command.flag("--json", options->json, "Print JSON");
    command.action([options] { run(*options); });
}

} // namespace app
