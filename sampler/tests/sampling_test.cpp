// Seeded statistical tests of the three samplers, and wrong samplers that those tests must catch.
#include <algorithm>
#include <cmath>
#include <functional>

#include <gtest/gtest.h>

#include "gauss/ct.h"
#include "statistics.h"
#include "support.h"

namespace
{

using statistics::Scores;
using Fault = std::function<void(Samples &)>;

struct Sampler {
    void (*draw)(int32_t *out, size_t count, base_stream *stream);
    double sigma;
};

const double sigma_per_k = 1 / std::sqrt(2 * std::log(2));
const Sampler narrow = {gauss_ct_narrow, 4 * sigma_per_k};
const Sampler challenge = {gauss_ct_challenge, 4 * sigma_per_k};
const Sampler wide = {[](int32_t *out, size_t count, base_stream *stream) {
                          gauss_ct_wide(out, count, &gauss_ct_wide_ake2048, stream);
                      },
                      std::sqrt(0x1p43 / 37) * sigma_per_k};

constexpr size_t few = 1 << 17, many = 100'000'000;

// Draws in calls of 2048, as the key exchange does, and applies `fault` to each call's output.
Scores failed_tests(const Sampler &sampler, size_t count, uint64_t seed, const Fault &fault = {})
{
    statistics::Battery battery(sampler.sigma);
    base_stream stream = seeded_stream(seed, seed % 2 ? BASE_STREAM_CHACHA20 : BASE_STREAM_FASTEST);

    for (size_t done = 0; done < count; done += 2048) {
        Samples samples(2048);
        sampler.draw(samples.data(), samples.size(), &stream);
        if (fault) {
            fault(samples);
        }
        for (int32_t sample : samples) {
            battery.add(sample);
        }
    }
    return statistics::failures(battery.scores());
}

bool caught_by(const std::string &test, const Sampler &sampler, size_t count,
               const Fault &fault = {})
{
    return failed_tests(sampler, count, 2, fault).count(test) == 1;
}

// Replaces the sample at each position i with change(samples, i).
template <typename Change> Fault each(Change change)
{
    return [change](Samples &samples) {
        for (size_t i = 0; i < samples.size(); i++) {
            samples[i] = change(samples, i);
        }
    };
}

void double_zeros(Samples &samples)
{
    samples.resize(samples.size() + std::count(samples.begin(), samples.end(), 0));
}

void expect_all_pass(size_t count)
{
    for (uint64_t seed : {1, 2}) {
        EXPECT_EQ(failed_tests(narrow, count, seed), Scores{}) << "seed " << seed;
        EXPECT_EQ(failed_tests(challenge, count, seed), Scores{}) << "seed " << seed;
        EXPECT_EQ(failed_tests(wide, count, seed), Scores{}) << "seed " << seed;
    }
}

TEST(Sampling, EverySamplerPasses)
{
    expect_all_pass(few);
}

TEST(Sampling, CatchesWrongShapes)
{
    EXPECT_TRUE(caught_by("zero", challenge, few, double_zeros));
    EXPECT_TRUE(caught_by("histogram", {wide.draw, wide.sigma * 1.05}, few));
    EXPECT_TRUE(
        caught_by("low bits", wide, few, each([](Samples &s, size_t i) { return s[i] | 1; })));
    EXPECT_TRUE(caught_by("sign", wide, few, each([](Samples &s, size_t i) {
                              return i % 25 == 0 ? std::abs(s[i]) : s[i];
                          })));
    EXPECT_TRUE(caught_by("lane 5", wide, few, each([](Samples &s, size_t i) {
                              return i % 8 == 5 ? s[i] - s[i] / 10 : s[i];
                          })));
}

TEST(Sampling, CatchesDependentSamples)
{
    EXPECT_TRUE(caught_by("lag 8", wide, few, each([](Samples &s, size_t i) {
                              return i % 32 == 9 ? s[i - 8] : s[i];
                          })));
    EXPECT_TRUE(caught_by("lag 1 of squares", wide, few, each([](Samples &s, size_t i) {
                              return i % 16 == 1 ? (s[i] < 0 ? -s[i - 1] : s[i - 1]) : s[i];
                          })));
}

TEST(SamplingSlow, EverySamplerPasses)
{
    expect_all_pass(many);
}

TEST(SamplingSlow, CatchesSubtleFaults)
{
    EXPECT_TRUE(caught_by("variance", {wide.draw, wide.sigma * 1.001}, many / 2));
    EXPECT_TRUE(caught_by("zero", wide, many, double_zeros));
    EXPECT_TRUE(caught_by("tail 4", wide, many / 100, each([](Samples &s, size_t i) {
                              return std::abs(s[i]) > 4 * wide.sigma ? s[i] / 2 : s[i];
                          })));
    // Scaling wide samples down and rounding them gives a rounded continuous Gaussian.
    EXPECT_TRUE(
        caught_by("variance", {wide.draw, narrow.sigma}, many / 10, each([](Samples &s, size_t i) {
                      return static_cast<int32_t>(std::lround(s[i] * narrow.sigma / wide.sigma));
                  })));
}

} // namespace
