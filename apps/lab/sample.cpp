// aketls-lab sample: discrete Gaussian samples, one to a line.
#include "common/text.h"
#include "lab/commands.h"
#include "lab/sampler_options.h"

#include <charconv>
#include <climits>

namespace app
{
namespace
{

constexpr size_t max_line = sizeof "-9223372036854775808";

struct Options {
    SamplerOptions sampler;
    long count = -1;
};

void run(const Options &options)
{
    Sampler sampler = options.sampler.make_sampler();
    for (const std::string &caveat : options.sampler.caveats(sampler.report())) {
        log_line("aketls-lab: " + caveat);
    }
    std::vector<char> text(Sampler::block_size * max_line);
    sampler.draw(static_cast<size_t>(options.count), [&text](const std::vector<int64_t> &samples) {
        char *end = text.data();
        for (const int64_t sample : samples) {
            end = std::to_chars(end, end + max_line, sample).ptr;
            *end++ = '\n';
        }
        return print_unless_closed({text.data(), static_cast<size_t>(end - text.data())});
    });
}

} // namespace

void define_sample(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("sample", "Print discrete Gaussian samples");
    options->sampler.method = all_methods().front()->name;
    command.integer("--count", options->count, 0, LONG_MAX, "How many").required();
    options->sampler.define(command);
    command.action([options] { run(*options); });
}

} // namespace app
