// Keys and messages against the oracle, byte for byte. The oracle replays the noise that the
// product drew and must use all of it, so both make the same number of tries.

#include <gtest/gtest.h>

#include "intercept.h"
#include "product.h"

namespace reference
{
namespace
{

class Exchange : public testing::Test
{
protected:
    struct Party {
        product::Key actual;
        KeyPair expected;
    };

    const Set set = ake2048();
    // Over 20σ, which is past the wide sampler's tail.
    static constexpr int64_t huge = int64_t{1} << 23;
    Binding binding{{'i'}, {'j'}, {}};
    Interception interception;
    Tape &tape = interception.tape;
    uint64_t seed = 0;
    int retries = 0;

    Party generate()
    {
        Party party{product::generate_key(seed++), generate_key(set, tape)};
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
            // These lengths move the later fields across SHA-256's blocks.
            binding = {Bytes(1 + 7 * round, 'i'), Bytes(32, 'j'), Bytes(67 * round, 's')};
            const Party i = generate(), j = generate();
            EXPECT_TRUE(compare_exchange(i, j));
        }
        EXPECT_GT(retries, 0);
    }
};

TEST_F(Exchange, MatchesOracleAtRandomNoise)
{
    compare_random_exchanges(5);
}

using ExchangeSlow = Exchange;

TEST_F(ExchangeSlow, MatchesOracleAtRandomNoise)
{
    seed = 1000;
    compare_random_exchanges(24);
}

TEST_F(Exchange, MatchesOracleAtExtremeNoise)
{
    const Party i = generate(), j = generate();
    interception.coins = [](size_t length) { return Bytes(length); };
    SetSeed(ZZ(1));
    const std::function<int64_t(size_t)> patterns[] = {
        [](size_t) { return huge; },
        [](size_t) { return -huge; },
        [](size_t k) { return k % 2 ? huge : -huge; },
        [](size_t) { return NTL::RandomBnd(2) ? huge : -huge; },
        [](size_t k) { return k == 0; },
    };
    for (const auto &pattern : patterns) {
        SCOPED_TRACE(&pattern - patterns);
        interception.wide = [&](size_t n) {
            Small out(n);
            for (size_t k = 0; k < n; k++) {
                out[k] = pattern(k);
            }
            return out;
        };
        // Noise this large may break agreement, but each party must still match the oracle.
        compare_exchange(i, j);
    }
}

TEST_F(Exchange, MatchesOracleWithKeysAtTheSamplersTail)
{
    size_t draws = 0;
    interception.narrow = [&](size_t n) {
        Small out(n);
        draws++;
        for (size_t k = 0; k < 12; k++) { // 24·44² is just below B1
            out[(draws + 1) * k * k * k % n] = k % 3 ? GAUSS_CT_NARROW_MAX : -GAUSS_CT_NARROW_MAX;
        }
        return out;
    };
    const Party i = generate(), j = generate();
    EXPECT_TRUE(compare_exchange(i, j));
}

TEST_F(Exchange, MatchesOracleWhenThePeerSendsExtremeValues)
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

// Random coins would hardly ever reveal a small error in N. With coin m alone losing, the first try
// is rejected exactly if bit m of X is set, so this reads the product's X bit by bit.
TEST_F(Exchange, AcceptsOnExactlyTheOraclesX)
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

TEST_F(ExchangeSlow, GivesUpAfter256Tries)
{
    const Party i = generate();
    interception.coins = [](size_t length) { return Bytes(length, 0xff); };
    EXPECT_EQ(product::status_of([&] { product::initiate(i.actual, binding, seed); }),
              AKE15_ERR_TRIES);
    EXPECT_THROW(initiate(set, i.expected, binding, tape), std::runtime_error);
    EXPECT_TRUE(tape.empty());
}

} // namespace
} // namespace reference
