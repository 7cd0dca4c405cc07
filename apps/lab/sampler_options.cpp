#include "lab/sampler_options.h"

#include <fmt/core.h>

#include <climits>

namespace app
{
namespace
{

std::vector<uint8_t> parse_seed(const std::string &hex)
{
    if (hex.empty() || hex.size() % 2 != 0 ||
        hex.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
        throw UsageError("--seed: give pairs of hexadecimal digits without 0x, such as 01ab");
    }
    std::vector<uint8_t> bytes;
    for (size_t i = 0; i < hex.size(); i += 2) {
        bytes.push_back(static_cast<uint8_t>(std::stoi(hex.substr(i, 2), nullptr, 16)));
    }
    return bytes;
}

} // namespace

void SamplerOptions::define(Command command)
{
    command.text("--sigma", "S", sigma, "Standard-deviation parameter, such as 3.2 or 1e6")
        .required();
    command.integer("--centre", centre, LONG_MIN, LONG_MAX, "Centre of the distribution");
    method_option_ = command.text("--method", "M", method, "One that `aketls-lab methods` lists");
    seed_option_ = command.text("--seed", "HEX", seed_, "Repeatable samples; not for secrets");
    limit_option_ =
        command.integer("--max-table-mib", max_table_mib_, 1, 1L << 24, "Limit on tables, in MiB");
    command.integer("--rectangles", rectangles_, 1, UINT_MAX, "discrete-ziggurat: how many");
    command.flag("--no-straight-line", no_straight_line_,
                 "discrete-ziggurat: leave out the straight-line shortcut");
    command.flag("--weight-table", weight_table_,
                 "discrete-ziggurat, rejection: precompute each value's weight");
    command.flag("--shuffle", shuffle_, "knuth-yao: Roy's shuffle, which is no protection");
    command.integer("--distance-bits", distance_bits_, 1, UINT_MAX,
                    "convolution: keep the distance within 2^-N");
}

bool SamplerOptions::tuned() const
{
    return seed_option_->given() || limit_option_->given() || rectangles_ != 0 ||
           no_straight_line_ || weight_table_ || shuffle_ || distance_bits_ != 0;
}

Sampler SamplerOptions::make_sampler() const
{
    gauss_config config = config_of(method.c_str(), sigma);
    std::vector<uint8_t> seed;
    if (seed_option_->given()) {
        seed = parse_seed(seed_);
        config.seed = seed.data();
        config.seed_len = seed.size();
    }
    config.centre = centre;
    config.max_table_bytes = static_cast<size_t>(max_table_mib_) << 20;
    config.rectangles = static_cast<unsigned>(rectangles_);
    config.no_straight_line = no_straight_line_;
    config.weight_table = weight_table_;
    config.shuffle = shuffle_;
    config.distance_bits = static_cast<unsigned>(distance_bits_);
    return Sampler(config);
}

std::vector<std::string> SamplerOptions::caveats(const gauss_report &report) const
{
    std::vector<std::string> result;
    if (departs_from(report, sigma)) {
        result.push_back(
            fmt::format("method {} samples at sigma {}, not {}", method, report.sigma, sigma));
    }
    if (!report.method->exact) {
        result.push_back(fmt::format("method {} is inexact: its statistical distance from the "
                                     "discrete Gaussian is up to 2^{:.1f}",
                                     method, shown_distance(report)));
    }
    return result;
}

} // namespace app
