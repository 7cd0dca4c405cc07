// Statistical tests of samples against a centred discrete Gaussian of any width.
//
// Each test gives a score that is close to a standard normal deviate if the samples are right.
// Sampling sees only errors above about 1/sqrt(samples); finer claims need an exact count.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace statistics
{

// A right sampler exceeds this in one test with probability below 1e-6.
constexpr double score_limit = 5;

using Scores = std::map<std::string, double>;

// The names and scores of the tests that failed.
Scores failures(const Scores &scores);

// Pearson's test. Neighbouring cells are pooled until each expects 20 samples. A fit that is too
// good scores below zero.
double chi_square_score(const std::vector<uint64_t> &observed,
                        const std::vector<double> &probabilities);

// For an event seen `observed` times in `trials`. Holds up when few are expected.
double count_score(uint64_t observed, uint64_t trials, double probability);

// The distribution on the integers with mass proportional to exp(-x²/2σ²), for 0.5 <= σ <= 5e17.
class DiscreteGaussian
{
public:
    explicit DiscreteGaussian(double sigma);

    double sigma() const { return sigma_; }
    double mass(int64_t x) const;
    // P(X >= x).
    double at_least(int64_t x) const;
    // E[X^power], for power 2 or 4.
    double moment(int power) const;
    // P(X = r mod modulus) for each r, with modulus <= 256.
    std::vector<double> residues(size_t modulus) const;

private:
    double sigma_, total_weight_;
    // P(X >= x) for x = 0, 1, ... Empty when σ is so large that integrals replace the sums.
    std::vector<double> tails_;
};

// Collects samples in the order drawn, and scores them. The tests are named "histogram",
// "low bits", "zero", "sign", "variance", "tail 3" to "tail 5" (beyond so many σ), "lane N" (the
// variance at positions N mod 8), "lag N" and "lag N of squares".
class Battery
{
public:
    explicit Battery(double sigma);

    void add(int64_t sample);
    Scores scores() const;

private:
    static constexpr size_t lanes = 8, history = 32;
    static constexpr std::array<size_t, 6> lags = {1, 2, 3, 4, 8, 16};
    static constexpr int64_t half_bins = 256;

    std::vector<double> bin_probabilities() const;

    DiscreteGaussian model_;
    double deviation_, square_deviation_; // of X, and of (X / deviation_)²
    int bin_bits_;
    std::array<int64_t, 3> tail_starts_{};

    uint64_t count_ = 0, zeros_ = 0, positives_ = 0;
    std::array<uint64_t, 3> tail_counts_{};
    std::vector<uint64_t> bins_, low_bytes_;
    // Values and squares are scaled to mean 0 and variance 1.
    std::array<double, history> recent_values_{}, recent_squares_{};
    std::array<double, lanes> lane_squares_{};
    std::array<double, lags.size()> lag_values_{}, lag_squares_{};
};

} // namespace statistics
