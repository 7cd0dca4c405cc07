// Keys and messages against the oracle, byte for byte. The oracle replays the noise that the
// product drew and must use all of it, so both make the same number of tries.

#include <cmath>

#include <gtest/gtest.h>

#include "intercept.h"
#include "product.h"

namespace reference
{
namespace
{

class Exchange : public testing::TestWithParam<Set>
{
protected:
    struct Party {
        product::Key actual;
        KeyPair expected;
    };

    const Set &set = GetParam();
    // Over 20σ, which is past the tail of every sampler.
    const int64_t huge = int64_t{1} << std::lround(std::ceil(std::log2(20 * set.beta())));
    Binding binding{{'i'}, {'j'}, {}};
    Interception interception;
    Tape &tape = interception.tape;
    uint64_t seed = 0;
    int retries = 0;

    Party generate()
    {
        Party party{product::generate_key(set, seed++), generate_key(set, tape)};
        EXPECT_TRUE(tape.empty());
        EXPECT_TRUE(product::private_key(party.actual) == party.expected.private_key);
        EXPECT_TRUE(product::public_key(party.actual) == party.expected.public_key);
        return party;
    }

    product::Reply compare_respond(const Party &j, const Bytes &peer_key, const Bytes &offer)
    {
        product::Reply reply = product::respond(j.actual, peer_key, binding, offer, seed++);
        const Response expected = respond(set, j.expected, peer_key, binding, offer, tape);
        EXPECT_TRUE(tape.empty());
        EXPECT_TRUE(reply.bytes == expected.reply);
        EXPECT_EQ(reply.key, expected.agreement.key);
        retries += expected.share.tries - 1;
        return reply;
    }

    // Returns the initiator's key.
    Bytes compare_initiator(const Party &i, const Bytes &peer_key,
                            const std::function<Bytes(const Bytes &)> &answer)
    {
        const product::Offer offer = product::initiate(i.actual, binding, seed++);
        const Share state = initiate(set, i.expected, binding, tape);
        EXPECT_TRUE(tape.empty());
        EXPECT_TRUE(offer.bytes == state.packed);
        retries += state.tries - 1;

        const Bytes reply = answer(offer.bytes);
        Bytes key = product::finish(i.actual, peer_key, offer, reply, seed++);
        EXPECT_EQ(key, finish(set, i.expected, peer_key, binding, state, reply, tape).key);
        EXPECT_TRUE(tape.empty());
        return key;
    }

    // Returns whether the two parties agree.
    bool compare_exchange(const Party &i, const Party &j)
    {
        product::Reply reply;
        const Bytes key = compare_initiator(i, j.expected.public_key, [&](const Bytes &offer) {
            reply = compare_respond(j, i.expected.public_key, offer);
            return reply.bytes;
        });
        return key == reply.key;
    }

    void compare_random_exchanges(size_t count)
    {
        for (size_t round = 0; round < count; round++) {
            SCOPED_TRACE(round);
            // These lengths move the later fields across the hash's blocks.
            binding = {Bytes(1 + 7 * round, 'i'), Bytes(32, 'j'), Bytes(67 * round, 's')};
            const Party i = generate(), j = generate();
            EXPECT_TRUE(compare_exchange(i, j));
        }
    }

    // Noise this large may break agreement, but each party must still match the oracle.
    void compare_at_noise(const Party &i, const Party &j,
                          const std::function<int64_t(size_t)> &pattern)
    {
        interception.coins = [](size_t length) { return Bytes(length); };
        interception.wide = [&](size_t n) {
            Small out(n);
            for (size_t k = 0; k < n; k++) {
                out[k] = pattern(k);
            }
            return out;
        };
        compare_exchange(i, j);
    }

    void compare_at_extreme_patterns();
    void compare_with_keys_at_the_tail();
    void compare_with_extreme_peer();
};

// Exchange, ExchangeSlow and ExchangeFull run for every set. The default set gets the same checks
// sooner, and so on both back ends and under sanitizers.
using ExchangeSlow = Exchange;
using ExchangeFull = Exchange;
using DefaultSet = Exchange;
using VariantB = Exchange;
using VariantBSlow = Exchange;

TEST(Sets, AreAllKnownToTheOracle)
{
    const std::vector<Set> sets = product::all_sets();
    for (size_t index = 0; index < sets.size(); index++) {
        EXPECT_EQ(ake15_set_by_index(index), product::find(sets[index]));
    }
    EXPECT_EQ(ake15_set_by_index(sets.size()), nullptr);
}

TEST_P(Exchange, MatchesOracleAtRandomAndAtExtremeNoise)
{
    const Party i = generate(), j = generate();
    EXPECT_TRUE(compare_exchange(i, j));
    SetSeed(ZZ(1));
    compare_at_noise(i, j, [&](size_t) { return NTL::RandomBnd(2) ? huge : -huge; });
}

TEST_P(DefaultSet, MatchesOracleAtRandomNoise)
{
    compare_random_exchanges(3);
    EXPECT_GT(retries, 0);
}

TEST_P(VariantBSlow, MatchesOracleAtRandomNoise)
{
    seed = 1000;
    compare_random_exchanges(10);
    EXPECT_GT(retries, 0);
}

TEST_P(ExchangeFull, MatchesOracleAtRandomNoise)
{
    seed = 2000;
    compare_random_exchanges(24);
}

void Exchange::compare_at_extreme_patterns()
{
    const Party i = generate(), j = generate();
    compare_at_noise(i, j, [&](size_t) { return huge; });
    compare_at_noise(i, j, [&](size_t) { return -huge; });
    compare_at_noise(i, j, [&](size_t k) { return k % 2 ? huge : -huge; });
    compare_at_noise(i, j, [](size_t k) { return k == 0; });
}

void Exchange::compare_with_keys_at_the_tail()
{
    size_t draws = 0;
    interception.narrow = [&](size_t n) {
        Small out(n);
        draws++;
        for (size_t k = 0; k < 12; k++) { // 24·44² is just below ake2048's B1
            out[(draws + 1) * k * k * k % n] = k % 3 ? GAUSS_CT_NARROW_MAX : -GAUSS_CT_NARROW_MAX;
        }
        return out;
    };
    const Party i = generate(), j = generate();
    EXPECT_TRUE(compare_exchange(i, j));
}

void Exchange::compare_with_extreme_peer()
{
    const Party own = generate();
    const ZZ &q = set.ring.q;
    for (const ZZ &value : {ZZ(1), (q - 1) / 2, (q + 1) / 2, q - 1}) {
        SCOPED_TRACE(value);
        const Bytes extreme = set.ring.pack_values(Values(set.ring.n, value));
        compare_respond(own, extreme, extreme);
        compare_initiator(own, extreme, [&](const Bytes &) {
            Bytes reply = extreme;
            reply.resize(reply.size() + set.ring.n / 8, IsOdd(value) ? 0xff : 0x00);
            return reply;
        });
    }
}

TEST_P(DefaultSet, MatchesOracleAtExtremePatterns)
{
    compare_at_extreme_patterns();
}

TEST_P(ExchangeFull, MatchesOracleAtExtremePatterns)
{
    compare_at_extreme_patterns();
}

TEST_P(DefaultSet, MatchesOracleWithKeysAtTheSamplersTail)
{
    compare_with_keys_at_the_tail();
}

TEST_P(ExchangeSlow, MatchesOracleWithKeysAtTheSamplersTail)
{
    compare_with_keys_at_the_tail();
}

TEST_P(DefaultSet, MatchesOracleWhenThePeerSendsExtremeValues)
{
    compare_with_extreme_peer();
}

TEST_P(ExchangeSlow, MatchesOracleWhenThePeerSendsExtremeValues)
{
    compare_with_extreme_peer();
}

// Random coins would hardly ever reveal a small error in N. With coin m alone losing, the first try
// is rejected exactly if bit m of X is set, so this reads the product's X bit by bit.
TEST_P(VariantB, AcceptsOnExactlyTheOraclesX)
{
    const Party i = generate();
    interception.coins = [](size_t length) { return Bytes(length); };
    product::initiate(i.actual, binding, seed);
    const Poly r = lift(tape.wides.at(0)), f = lift(tape.wides.at(1));
    const Poly c = initiate(set, i.expected, binding, tape).challenge;
    const ZZ growth = squared_length(r + i.expected.s * c) + squared_length(f + i.expected.e * c) -
                      squared_length(r) - squared_length(f);
    const ZZ x = set.mu * growth + set.log_m;
    ASSERT_GT(x, 0);

    for (long m = 0; m < set.h + 7; m++) {
        tape = {};
        interception.coins = [&](size_t length) {
            Bytes coins(length);
            std::fill_n(coins.begin() + 16 * m, 16, tape.wides.size() == 2 ? 0xff : 0x00);
            return coins;
        };
        product::initiate(i.actual, binding, seed);
        EXPECT_EQ(tape.wides.size() > 2, bit(x, m) == 1) << m;
    }
}

using DefaultSetSlow = Exchange;

TEST_P(DefaultSetSlow, GivesUpAfter256Tries)
{
    const Party i = generate();
    interception.coins = [](size_t length) { return Bytes(length, 0xff); };
    EXPECT_EQ(product::status_of([&] { product::initiate(i.actual, binding, seed); }),
              AKE15_ERR_TRIES);
    EXPECT_THROW(initiate(set, i.expected, binding, tape), std::runtime_error);
    EXPECT_TRUE(tape.empty());
}

INSTANTIATE_TEST_SUITE_P(Each, Exchange, testing::ValuesIn(product::all_sets()), product::set_name);
INSTANTIATE_TEST_SUITE_P(Each, ExchangeSlow, testing::ValuesIn(product::all_sets()),
                         product::set_name);
INSTANTIATE_TEST_SUITE_P(Each, ExchangeFull, testing::ValuesIn(product::all_sets()),
                         product::set_name);
INSTANTIATE_TEST_SUITE_P(Each, VariantB, testing::Values(ake2048(), ake4096()), product::set_name);
INSTANTIATE_TEST_SUITE_P(Each, VariantBSlow, testing::Values(ake2048(), ake4096()),
                         product::set_name);
INSTANTIATE_TEST_SUITE_P(Each, DefaultSet, testing::Values(ake2048()), product::set_name);
INSTANTIATE_TEST_SUITE_P(Each, DefaultSetSlow, testing::Values(ake2048()), product::set_name);

} // namespace
} // namespace reference
