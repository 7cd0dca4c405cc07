// A judgement of samples from any source, however wrong they are.
#pragma once

#include "statistics.h"

namespace statistics
{

// The battery about any centre, and one more test, "farthest", which a single wild value fails.
class Examination
{
public:
    static constexpr double min_sigma = 0.5, max_sigma = 5e17;
    // With fewer, the scores of squares are too far from normal for score_limit to hold.
    static constexpr uint64_t min_count = 10000;

    Examination(double sigma, int64_t centre) : model_(sigma), battery_(sigma), centre_(centre) {}

    void add(const std::vector<int64_t> &samples);
    uint64_t count() const { return count_; }
    // Needs min_count samples.
    Scores scores() const;

private:
    DiscreteGaussian model_;
    Battery battery_;
    int64_t centre_, farthest_ = 1;
    uint64_t count_ = 0;
};

} // namespace statistics
