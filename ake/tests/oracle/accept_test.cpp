// The accept decision against the oracle, with chosen coins.

#include <gtest/gtest.h>

#include "ake15/accept.h"
#include "intercept.h"
#include "product.h"
#include "reference/tables.h"

namespace reference
{
namespace
{

class Accept : public testing::TestWithParam<Set>
{
protected:
    Set oracle = GetParam();
    ake15_set set = *product::find(oracle);
    const long count = oracle.h + 7;
    const Values winning = Values(count, ZZ(0));
    const Values losing = Values(count, NTL::power2_ZZ(128) - 1);

    // The product's decision, after checking that the oracle draws as much and decides the same.
    bool decide(int64_t growth, const Values &coins)
    {
        Tape script;
        script.coin_bytes.resize(16 * coins.size());
        for (size_t m = 0; m < coins.size(); m++) {
            BytesFromZZ(&script.coin_bytes[16 * m], coins[m], 16);
        }
        Interception interception;
        interception.script(script);
        ake15_noise noise;
        base_stream_init(&noise.stream, BASE_STREAM_CHACHA20, Bytes(32).data(), nullptr);

        const bool accepted = ake15_accept(growth, &set, &noise);
        EXPECT_EQ(accept(oracle, ZZ(growth), interception.tape), accepted) << growth;
        EXPECT_TRUE(script.empty() && interception.tape.empty());
        return accepted;
    }

    // μ·N + L takes only one value in μ, so reach the others by changing L.
    bool decide_at(int64_t x, const Values &coins)
    {
        constexpr int64_t growth = -12345;
        oracle.log_m = set.log_m = x - oracle.mu * growth;
        return decide(growth, coins);
    }
};

TEST_P(Accept, EachCoinWinsBelowItsThresholdOnly)
{
    for (long m = 0; m < count; m++) {
        SCOPED_TRACE(m);
        const ZZ threshold = coin_threshold(m, oracle.h), word = NTL::power2_ZZ(64);
        for (const ZZ &offset : {-word, ZZ(-1), ZZ(0), ZZ(1), word - 1}) {
            Values coins = losing;
            coins[m] = threshold + offset;
            EXPECT_EQ(decide_at(int64_t{1} << m, coins), offset < 0);
        }
    }
}

TEST_P(Accept, OneLosingCoinRejects)
{
    for (long m = 0; m < count; m++) {
        Values coins = winning;
        coins[m] = coin_threshold(m, oracle.h);
        EXPECT_FALSE(decide_at((int64_t{1} << count) - 1, coins)) << m;
    }
}

TEST_P(Accept, AlwaysSucceedsWhenXIsZero)
{
    const int64_t last = NTL::to_long(-oracle.log_m / oracle.mu); // NTL rounds down
    EXPECT_TRUE(decide(-(int64_t{1} << 56) + 1, losing));
    EXPECT_TRUE(decide(last, losing));
    EXPECT_FALSE(decide(last + 1, losing));

    EXPECT_TRUE(decide_at(-1, losing));
    EXPECT_TRUE(decide_at(0, losing));
    EXPECT_FALSE(decide_at(1, losing));
}

TEST_P(Accept, AlwaysFailsFromTheOverflowLimit)
{
    const int64_t limit = int64_t{1} << count;
    const int64_t last = NTL::to_long((limit - 1 - oracle.log_m) / oracle.mu);
    EXPECT_TRUE(decide(last, winning));
    EXPECT_FALSE(decide(last + 1, winning));
    EXPECT_FALSE(decide((int64_t{1} << 56) - 1, winning));

    EXPECT_TRUE(decide_at(limit - 1, winning));
    for (long m = count; m < 62; m++) {
        EXPECT_FALSE(decide_at(int64_t{1} << m, winning)) << m;
    }
}

TEST_P(Accept, MatchesOracleAtRandom)
{
    SetSeed(ZZ(1));
    int accepted = 0;
    for (int round = 0; round < 200; round++) {
        Values coins(count);
        for (ZZ &coin : coins) {
            RandomBits(coin, 128);
        }
        const int64_t reach =
            (int64_t{1} << oracle.h) / oracle.mu; // moves the odds by a factor of 2
        accepted += decide(NTL::RandomBnd(2 * reach) - reach, coins);
    }
    EXPECT_GT(accepted, 50);
    EXPECT_LT(accepted, 180);
}

INSTANTIATE_TEST_SUITE_P(Each, Accept, testing::Values(ake2048(), ake4096()), product::set_name);

} // namespace
} // namespace reference
