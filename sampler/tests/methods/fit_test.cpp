// Seeded statistical tests of every exact method, and the wrong distributions that they must catch.
#include <cmath>
#include <functional>

#include "methods/variants.h"
#include "statistics.h"

namespace
{

using statistics::Scores;
using Values = std::vector<int64_t>;

constexpr size_t few = 100000;
// A σ that is 0.1% off scores about 0.002·sqrt(many/2) = 7.
constexpr size_t many = 25000000;

// Judges the samples against `sigma`, or else against the σ that the sampler reports.
Scores failed_tests(const gauss_config &config, size_t count, double sigma = 0,
                    const std::function<void(Values &)> &fault = {})
{
    Sampler sampler(config);
    statistics::Battery battery(sigma > 0 ? sigma : std::stod(sampler.report().sigma));

    for (size_t done = 0; done < count; done += 10000) {
        Values samples = sampler.draw(10000);
        if (fault) {
            fault(samples);
        }
        for (int64_t sample : samples) {
            battery.add(sample);
        }
    }
    return statistics::failures(battery.scores());
}

class Fit : public testing::TestWithParam<Variant>
{
};
using FitSlow = Fit;
using FitFull = Fit;

TEST_P(Fit, PassesAtEveryWidth)
{
    for (const char *sigma : {"0.9", "3.397", "215.7", GetParam().large_sigma}) {
        EXPECT_EQ(failed_tests(GetParam().at(sigma), few), Scores{}) << sigma;
    }
}

TEST_P(FitSlow, PassesWithAsManySamplesAsCatchTheControls)
{
    EXPECT_EQ(failed_tests(GetParam().at("3.397"), many), Scores{});
    EXPECT_EQ(failed_tests(GetParam().at(GetParam().large_sigma), many / 25), Scores{});
}

TEST_P(FitFull, PassesOnOneHundredMillionSamples)
{
    for (const char *sigma : {"3.397", GetParam().large_sigma}) {
        EXPECT_EQ(failed_tests(GetParam().at(sigma, "another"), 100000000), Scores{}) << sigma;
    }
}

INSTANTIATE_TEST_SUITE_P(, Fit, testing::ValuesIn(exact_variants()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, FitSlow, testing::ValuesIn(exact_variants()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, FitFull, testing::ValuesIn(exact_variants()),
                         testing::PrintToStringParamName());

gauss_config ziggurat(const char *sigma)
{
    return seeded(config_of("ziggurat", sigma), "control");
}

TEST(ControlsSlow, ARoundedGaussianFails)
{
    const gauss_config rounded = seeded(config_of("ziggurat-rounded", "3.397"), "control");
    EXPECT_TRUE(failed_tests(rounded, many / 5).count("variance"));
}

TEST(ControlsSlow, ADoubledZeroFails)
{
    EXPECT_TRUE(failed_tests(ziggurat("3.397"), few, 0, [](Values &s) {
                    s.resize(s.size() + std::count(s.begin(), s.end(), 0));
                }).count("zero"));
}

TEST(ControlsSlow, ACutAtFourSigmaFails)
{
    EXPECT_TRUE(failed_tests(ziggurat("1e6"), many / 25, 0, [](Values &s) {
                    const auto far = [](int64_t x) { return std::abs(x) > 4000000; };
                    s.erase(std::remove_if(s.begin(), s.end(), far), s.end());
                }).count("tail 4"));
}

TEST(ControlsSlow, ASigmaOffByATenthOfAPercentFails)
{
    EXPECT_TRUE(failed_tests(ziggurat("3.400397"), many, 3.397).count("variance"));
}

TEST(ControlsSlow, SamplesThatWentThroughADoubleFail)
{
    EXPECT_TRUE(failed_tests(ziggurat("1e17"), few, 0, [](Values &s) {
                    for (int64_t &x : s) {
                        x = static_cast<int64_t>(static_cast<double>(x));
                    }
                }).count("low bits"));
}

} // namespace
