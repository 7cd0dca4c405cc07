// The flags that choose a sampler, which `sample` and `check` share.
#pragma once

#include "common/command_line.h"
#include "lab/sampler.h"

#include <optional>

namespace app
{

class SamplerOptions
{
public:
    std::string sigma;
    long centre = 0;
    std::string method;

    void define(Command command);

    bool method_given() const { return method_option_->given(); }
    // Whether any flag was given that means nothing without a method.
    bool tuned() const;

    Sampler make_sampler() const;
    // Sentences on how the sampler's distribution differs from the one asked for.
    std::vector<std::string> caveats(const gauss_report &report) const;

private:
    std::optional<Option> method_option_, seed_option_, limit_option_;
    std::string seed_;
    long max_table_mib_ = GAUSS_DEFAULT_MAX_TABLE_BYTES >> 20;
    long rectangles_ = 0, distance_bits_ = 0;
    bool no_straight_line_ = false, weight_table_ = false, shuffle_ = false;
};

} // namespace app
