#include "examination.h"

#include <algorithm>
#include <cstdlib>

namespace statistics
{

void Examination::add(const std::vector<int64_t> &samples)
{
    for (const int64_t sample : samples) {
        // 2^63 is beyond 18σ, so saturating there hides nothing.
        const auto deviation = static_cast<int64_t>(
            std::clamp<__int128>(static_cast<__int128>(sample) - centre_, -INT64_MAX, INT64_MAX));
        farthest_ = std::max(farthest_, std::abs(deviation));
        battery_.add(deviation);
    }
    count_ += samples.size();
}

Scores Examination::scores() const
{
    // The floor keeps the score finite. Only too far counts: the tail tests see a cut.
    const double chance = std::max(2 * model_.at_least(farthest_), 1e-300);
    Scores result = battery_.scores();
    result["farthest"] = std::max(0.0, count_score(1, count_, chance));
    return result;
}

} // namespace statistics
