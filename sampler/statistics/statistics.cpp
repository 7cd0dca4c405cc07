#include "statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace statistics
{

Scores failures(const Scores &scores)
{
    Scores failed;
    for (const auto &[name, score] : scores) {
        if (std::isnan(score) || std::abs(score) > score_limit) {
            failed[name] = score;
        }
    }
    return failed;
}

double chi_square_score(const std::vector<uint64_t> &observed,
                        const std::vector<double> &probabilities)
{
    struct Cell {
        double seen = 0, expected = 0;
    };
    const auto total =
        static_cast<double>(std::accumulate(observed.begin(), observed.end(), uint64_t{0}));
    std::vector<Cell> cells(1);
    double still_expected = total;

    for (size_t i = 0; i < observed.size(); i++) {
        if (cells.back().expected >= 20 && still_expected >= 20) {
            cells.emplace_back();
        }
        cells.back().seen += static_cast<double>(observed[i]);
        cells.back().expected += total * probabilities.at(i);
        still_expected -= total * probabilities[i];
    }

    double chi_square = 0;
    for (const Cell &cell : cells) {
        chi_square += std::pow(cell.seen - cell.expected, 2) / cell.expected;
    }
    // Wilson and Hilferty: the cube root of chi-square is nearly normal. One cell gives NaN.
    const auto freedom = static_cast<double>(cells.size() - 1);
    const double variance = 2 / (9 * freedom);
    return (std::cbrt(chi_square / freedom) - 1 + variance) / std::sqrt(variance);
}

double count_score(uint64_t observed, uint64_t trials, double probability)
{
    // The signed root of the binomial deviance.
    const auto term = [trials](uint64_t count, double chance) {
        const auto seen = static_cast<double>(count);
        return count > 0 ? seen * std::log(seen / (static_cast<double>(trials) * chance)) : 0;
    };
    const double deviance =
        2 * (term(observed, probability) + term(trials - observed, 1 - probability));
    const double excess = static_cast<double>(observed) - static_cast<double>(trials) * probability;
    return std::copysign(std::sqrt(std::max(deviance, 0.0)), excess);
}

DiscreteGaussian::DiscreteGaussian(double sigma)
    : sigma_(sigma), total_weight_(sigma * std::sqrt(2 * M_PI))
{
    // Above this, the integrals' relative error is below 1e-6 out to 8σ.
    if (sigma > 2000) {
        return;
    }
    tails_.resize(static_cast<size_t>(14 * sigma) + 2);
    double sum = 0;
    for (size_t x = tails_.size(); x-- > 0;) {
        sum += std::exp(-std::pow(static_cast<double>(x) / sigma, 2) / 2);
        tails_[x] = sum;
    }
    total_weight_ = 2 * sum - 1;
    for (double &tail : tails_) {
        tail /= total_weight_;
    }
}

double DiscreteGaussian::mass(int64_t x) const
{
    return std::exp(-std::pow(static_cast<double>(x) / sigma_, 2) / 2) / total_weight_;
}

double DiscreteGaussian::at_least(int64_t x) const
{
    if (tails_.empty()) {
        return std::erfc((static_cast<double>(x) - 0.5) / (sigma_ * M_SQRT2)) / 2;
    }
    const auto index = static_cast<size_t>(x < 0 ? 1 - x : x);
    const double tail = index < tails_.size() ? tails_[index] : 0;
    return x < 0 ? 1 - tail : tail;
}

double DiscreteGaussian::moment(int power) const
{
    if (tails_.empty()) {
        return (power - 1) * std::pow(sigma_, power);
    }
    double sum = 0;
    for (int64_t x = 1; x < static_cast<int64_t>(tails_.size()); x++) {
        sum += 2 * mass(x) * std::pow(x, power);
    }
    return sum;
}

std::vector<double> DiscreteGaussian::residues(size_t modulus) const
{
    std::vector<double> result(modulus, tails_.empty() ? 1 / static_cast<double>(modulus) : 0);
    for (size_t x = 0; x < tails_.size(); x++) {
        const double share = mass(static_cast<int64_t>(x)) / (x == 0 ? 2 : 1);
        result[x % modulus] += share;
        result[(modulus - x % modulus) % modulus] += share;
    }
    return result;
}

Battery::Battery(double sigma)
    : model_(sigma), deviation_(std::sqrt(model_.moment(2))),
      square_deviation_(std::sqrt(model_.moment(4) / std::pow(deviation_, 4) - 1)),
      // At most 32 bins to a σ, so the bins reach at least 8σ.
      bin_bits_(std::max(0, std::ilogb(sigma) - 4)), bins_(2 * half_bins), low_bytes_(256)
{
    for (size_t i = 0; i < tail_starts_.size(); i++) {
        tail_starts_[i] = static_cast<int64_t>(static_cast<double>(3 + i) * sigma) + 1;
    }
}

void Battery::add(int64_t sample)
{
    bins_[std::clamp(sample >> bin_bits_, -half_bins, half_bins - 1) + half_bins]++;
    low_bytes_[sample & 255]++;
    zeros_ += sample == 0;
    positives_ += sample > 0;
    for (size_t i = 0; i < tail_starts_.size(); i++) {
        tail_counts_[i] += sample >= tail_starts_[i] || sample <= -tail_starts_[i];
    }

    const double value = static_cast<double>(sample) / deviation_;
    const double square = (value * value - 1) / square_deviation_;
    lane_squares_[count_ % lanes] += square;
    for (size_t i = 0; i < lags.size(); i++) {
        lag_values_[i] += value * recent_values_[(count_ - lags[i]) % history];
        lag_squares_[i] += square * recent_squares_[(count_ - lags[i]) % history];
    }
    recent_values_[count_ % history] = value;
    recent_squares_[count_ % history] = square;
    count_++;
}

std::vector<double> Battery::bin_probabilities() const
{
    const int64_t width = int64_t{1} << bin_bits_;
    std::vector<double> result;
    double from_start = 1;

    for (int64_t end = 1 - half_bins; end <= half_bins; end++) {
        const double from_end = end < half_bins ? model_.at_least(end * width) : 0;
        result.push_back(from_start - from_end);
        from_start = from_end;
    }
    return result;
}

Scores Battery::scores() const
{
    const double root_count = std::sqrt(count_);
    Scores result = {
        {"histogram", chi_square_score(bins_, bin_probabilities())},
        {"low bits", chi_square_score(low_bytes_, model_.residues(low_bytes_.size()))},
        {"zero", count_score(zeros_, count_, model_.mass(0))},
        {"sign", count_score(positives_, count_ - zeros_, 0.5)},
        {"variance", std::accumulate(lane_squares_.begin(), lane_squares_.end(), 0.0) / root_count},
    };
    for (size_t i = 0; i < tail_starts_.size(); i++) {
        result["tail " + std::to_string(3 + i)] =
            count_score(tail_counts_[i], count_, 2 * model_.at_least(tail_starts_[i]));
    }
    for (size_t i = 0; i < lanes; i++) {
        result["lane " + std::to_string(i)] = lane_squares_[i] * std::sqrt(lanes) / root_count;
    }
    for (size_t i = 0; i < lags.size(); i++) {
        const std::string name = "lag " + std::to_string(lags[i]);
        result[name] = lag_values_[i] / root_count;
        result[name + " of squares"] = lag_squares_[i] / root_count;
    }
    return result;
}

} // namespace statistics
