// aketls-lab check: are a method's or a file's samples consistent with a discrete Gaussian?
#include "common/text.h"
#include "examination.h"
#include "lab/commands.h"
#include "lab/integer_file.h"
#include "lab/json.h"
#include "lab/sampler_options.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <climits>
#include <cmath>

namespace app
{
namespace
{

using statistics::Examination;

struct Options {
    SamplerOptions sampler;
    std::string file;
    long count = 10000000;
    bool json = false;
};

struct Report {
    uint64_t count = 0;
    statistics::Scores scores;
    std::vector<std::string> failed, notes;

    const char *verdict() const { return failed.empty() ? "consistent" : "inconsistent"; }
};

Report examine(const Options &options)
{
    const SamplerOptions &target = options.sampler;
    const double sigma = parse_sigma(target.sigma);
    if (sigma < Examination::min_sigma || sigma > Examination::max_sigma) {
        throw UsageError(fmt::format("sigma {} is outside the range of the tests, {} to {}",
                                     target.sigma, Examination::min_sigma, Examination::max_sigma));
    }
    Examination examination(sigma, target.centre);
    const auto add = [&examination](const std::vector<int64_t> &samples) {
        examination.add(samples);
        return true;
    };

    Report report;
    if (target.method_given()) {
        Sampler sampler = target.make_sampler();
        report.notes = target.caveats(sampler.report());
        if (departs_from(sampler.report(), target.sigma)) {
            report.notes.push_back("the samples are judged against sigma " + target.sigma);
        }
        sampler.draw(static_cast<size_t>(options.count), add);
    } else {
        TextFile file(options.file);
        read_integers(file, add);
        if (examination.count() < Examination::min_count) {
            throw Error(fmt::format("{}: too few samples for a verdict: it has {} and needs {}",
                                    file.name(), examination.count(), Examination::min_count));
        }
    }

    report.count = examination.count();
    report.scores = examination.scores();
    for (const auto &failure : statistics::failures(report.scores)) {
        report.failed.push_back(failure.first);
    }
    if (report.failed.empty()) {
        // The variance's score moves by sqrt(2·count) times the relative error in σ.
        const double blind =
            statistics::score_limit / std::sqrt(2 * static_cast<double>(report.count));
        report.notes.push_back(fmt::format("a pass rules out only coarse errors: with this many "
                                           "samples, a sigma off by {:.2g}% may pass",
                                           100 * blind));
        report.notes.emplace_back(
            "it cannot show a cryptographic distance, unpredictability or constant time");
    }
    return report;
}

std::string as_json(const Report &report, const SamplerOptions &target)
{
    const Json root = {{"verdict", report.verdict()},
                       {"sigma", target.sigma},
                       {"centre", target.centre},
                       {"method", target.method_given() ? Json(target.method) : Json()},
                       {"count", report.count},
                       {"score_limit", statistics::score_limit},
                       {"scores", report.scores},
                       {"failed", report.failed},
                       {"notes", report.notes}};
    return root.dump(2) + '\n';
}

std::string as_text(const Report &report, const SamplerOptions &target)
{
    const statistics::Scores failed = statistics::failures(report.scores);
    std::string out = fmt::format("Scores in standard deviations; a test fails beyond {}\n",
                                  statistics::score_limit);
    for (const auto &[name, score] : report.scores) {
        out += fmt::format("  {:<18}{:>10}{}\n", name,
                           fmt::format(std::abs(score) < 1e6 ? "{:.2f}" : "{:.1e}", score),
                           failed.count(name) > 0 ? "  FAILED" : "");
    }
    out += fmt::format("Verdict: {} samples are {} with sigma {} and centre {}\n", report.count,
                       report.verdict(), target.sigma, target.centre);
    for (const std::string &note : report.notes) {
        out += fmt::format("Note: {}\n", note);
    }
    return out;
}

void run(const Options &options, bool file_given, bool count_given)
{
    if (file_given == options.sampler.method_given()) {
        throw UsageError("give either --method or a file, with - for standard input");
    }
    if (file_given && (count_given || options.sampler.tuned())) {
        throw UsageError(
            "--count, --seed and a method's options need --method; a file is read whole");
    }
    const Report report = examine(options);
    print(options.json ? as_json(report, options.sampler) : as_text(report, options.sampler));
    if (!report.failed.empty()) {
        throw Error(fmt::format("the samples failed {} of {} tests", report.failed.size(),
                                report.scores.size()));
    }
}

} // namespace

void define_check(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("check", "Test a method or a file against a Gaussian");
    const Option file =
        command.text("file", "FILE", options->file, "Integers to test, or - for standard input");
    const Option count = command.integer("--count", options->count, Examination::min_count,
                                         LONG_MAX, "Samples to draw from --method");
    options->sampler.define(command);
    command.flag("--json", options->json, "Print JSON");
    command.action([options, file, count] { run(*options, file.given(), count.given()); });
}

} // namespace app
