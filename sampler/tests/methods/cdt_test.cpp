#include <gtest/gtest.h>

#include "methods/tables.h"

namespace
{

using Values = std::vector<int64_t>;
constexpr unsigned rest_bits = 97;

HalfDistribution distribution(const std::vector<u128> &tails)
{
    std::vector<Real> fractions;
    fractions.reserve(tails.size());
    for (u128 tail : tails) {
        fractions.push_back(Real::from_integer(tail) * 0x1p-128);
    }
    return from_tails(fractions);
}

TEST(Cdt, DistributionOfTheTableIsWithinTheStatedBound)
{
    for (const char *text : {"0.5", "0.53", "1", "3.397", "20", "215"}) {
        const Real sigma = Real::parse(text);
        const double bound = Sampler(config_of("cdt", text)).report().log2_distance;
        EXPECT_LT(log2_distance(distribution(library_tails(sigma)), ideal_distribution(sigma)),
                  bound)
            << text;
        EXPECT_LE(bound, -117) << text;
    }
}

TEST(Cdt, ATableOf64BitsMissesTheBound)
{
    std::vector<u128> tails = library_tails(20);
    for (u128 &tail : tails) {
        tail = tail >> 64 << 64;
    }
    EXPECT_GT(log2_distance(distribution(tails), ideal_distribution(20)), -100);
}

// Euler-Maclaurin about k + 1/2. At this width the first term left out is below 2^-140.
TEST(CdtSlow, TheRecurrenceDoesNotDriftOverMillionsOfEntries)
{
    const Real sigma = 3e5;
    const std::vector<u128> tails = library_tails(sigma);
    Real pi;
    mpfr_const_pi(pi.get(), MPFR_RNDN);

    for (size_t k = 0; k < tails.size(); k += 9973) {
        const Real x = (Real::from_integer(k) + 0.5) / sigma, x2 = x * x, s2 = sigma * sigma;
        Real tail = x / Real(2).sqrt();
        mpfr_erfc(tail.get(), tail.get(), MPFR_RNDN);
        const Real series = x / (s2 * 24) - x * (x2 - 3) * 7 / (s2 * s2 * 5760) +
                            x * ((x2 - 10) * x2 + 15) * 31 / (s2 * s2 * s2 * 967680);
        tail = tail - series * weight(x, 1) * 2 / (pi * 2).sqrt();
        EXPECT_LT((tail * 0x1p128 - Real::from_integer(tails[k])).abs().to_double(), 0.501) << k;
    }
}

// The sampler agrees with the table on both sides of every tail and of every cell of the guide, and
// takes the rest of u exactly when the head cannot decide.
TEST(Cdt, InvertsTheTableAtEveryBoundary)
{
    for (const char *text : {"0.5", "3.397", "400"}) {
        const std::vector<u128> tails = library_tails(Real::parse(text));
        const auto above = [&](u128 u) {
            return std::lower_bound(tails.begin(), tails.end(), u, std::greater<>()) -
                   tails.begin();
        };
        std::vector<u128> boundaries = tails;
        for (u128 cell = 0; cell < 4096; cell++) {
            boundaries.push_back(cell << 116);
        }
        Script script;
        Values expected;
        for (u128 boundary : boundaries) {
            for (u128 u : {boundary - 1, boundary}) {
                const bool negative = expected.size() % 3 == 0;
                const u128 head = u >> rest_bits;
                script.add(head << 1 | negative, 4);
                if (above(head << rest_bits) != above(((head + 1) << rest_bits) - 1)) {
                    script.add(u >> 64 << 31).add(u);
                }
                expected.push_back(negative ? -above(u) : above(u));
            }
        }
        EXPECT_EQ(script.run(config_of("cdt", text), expected.size()), expected) << text;
    }
}

TEST(Cdt, TableSizeDecidesWhichWidthsAreServed)
{
    gauss_config config = config_of("cdt", "1000");
    config.max_table_bytes = 1 << 20;
    EXPECT_GT(Sampler(config).report().table_bytes, library_tails(1000).size() * sizeof(u128));
    EXPECT_EQ(status_of_creating(config_of("cdt", "1e7")), GAUSS_ERR_TABLE_LIMIT);
    EXPECT_EQ(
        gauss_tails_log2_distance(gauss_tails_count(Real::parse(GAUSS_TAILS_MAX_SIGMA).get())),
        -100);
}

} // namespace
