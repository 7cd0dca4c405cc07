// The baseline that `aketls-lab exchange` times must be a working key exchange.

#include <cmath>

#include <gtest/gtest.h>

#include "product.h"
#include "reference/paper.h"

namespace reference
{
namespace
{

using Version = PaperImplementation::Version;
using Paper = testing::TestWithParam<Set>;

TEST_P(Paper, AgreesWithTheHolderOfTheKeyOnly)
{
    for (const Version version : {Version::original, Version::optimized}) {
        PaperImplementation paper(GetParam(), version);
        const auto i = paper.generate_key(), j = paper.generate_key();
        const auto state = paper.initiate(i);
        const auto answer = paper.respond(j, i.p, state.message);
        EXPECT_EQ(paper.finish(state, j.p, answer), answer.key);

        const auto forged = paper.respond(paper.generate_key(), i.p, state.message);
        EXPECT_NE(paper.finish(state, j.p, forged), forged.key);
    }
}

TEST_P(Paper, DrawsEphemeralSecretsOfWidthBeta)
{
    const Set &set = GetParam();
    for (const Version version : {Version::original, Version::optimized}) {
        const NTL::ZZ_pX v = PaperImplementation(set, version).draw_ephemeral();
        double squares = 0;
        for (const NTL::ZZ_p &coefficient : v.rep) {
            squares += std::pow(NTL::to_double(set.ring.centre(rep(coefficient))) / set.beta(), 2);
        }
        // The system seeds it, so allow 8 standard errors.
        const auto n = double(set.ring.n);
        EXPECT_NEAR(squares / n, 1, 8 * std::sqrt(2 / n));
    }
}

INSTANTIATE_TEST_SUITE_P(Each, Paper, testing::ValuesIn(paper_sets()), product::set_name);

// A rare challenge makes the sampler read ahead. That must not spoil later ones.
TEST(PaperFull, KeepsAgreeingOverManyExchanges)
{
    PaperImplementation paper(paper_sets().front(), Version::optimized);
    const auto i = paper.generate_key(), j = paper.generate_key();
    for (int round = 0; round < 10000; round++) {
        const auto state = paper.initiate(i);
        const auto answer = paper.respond(j, i.p, state.message);
        ASSERT_EQ(paper.finish(state, j.p, answer), answer.key) << round;
    }
}

} // namespace
} // namespace reference
