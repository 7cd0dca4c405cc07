// The exchange against the oracle and the frozen vectors, and its contract.
#include <cfenv>
#include <deque>
#include <fstream>
#include <iomanip>
#include <memory>
#include <random>
#include <set>
#include <sstream>

#include <gtest/gtest.h>

#include "ake/bcns15.h"
#include "ake15/noise.h"
#include "gauss/ct.h"
#include "oracle.h"

using oracle::Bytes, oracle::n, oracle::Poly, oracle::q;

namespace
{

// What the product draws. Anything that is planted takes the place of the next draw.
struct Draws {
    std::deque<Poly> planted;
    Bytes planted_coins;
    std::vector<Poly> noise;
    Bytes coins;
} draws;

} // namespace

extern "C" {
decltype(gauss_ct_bcns15) __real_gauss_ct_bcns15;
decltype(ake15_noise_uniform) __real_ake15_noise_uniform;

void __wrap_gauss_ct_bcns15(int32_t *out, size_t count, base_stream *stream)
{
    __real_gauss_ct_bcns15(out, count, stream);
    if (!draws.planted.empty()) {
        std::copy_n(draws.planted.front().begin(), count, out);
        draws.planted.pop_front();
    }
    draws.noise.emplace_back(out, out + count);
}

void __wrap_ake15_noise_uniform(uint8_t *out, size_t len, ake15_noise *noise)
{
    __real_ake15_noise_uniform(out, len, noise);
    std::copy(draws.planted_coins.begin(), draws.planted_coins.end(), out);
    draws.coins.assign(out, out + len);
}
}

namespace
{

constexpr int max_noise = GAUSS_CT_BCNS15_MAX;

int good_random(void *, unsigned char *out, size_t len)
{
    static std::mt19937 generator(15);
    std::generate_n(out, len, [] { return static_cast<unsigned char>(generator()); });
    return 0;
}

int failing_random(void *, unsigned char *, size_t)
{
    return -1;
}

struct Parties {
    explicit Parties(const std::deque<Poly> &noise = {}, const Bytes &coins = {})
    {
        draws = {noise, coins, {}, {}};
    }

    ake15_status initiate(ake15_random_fn random = good_random)
    {
        bcns15_initiator *made = nullptr;
        const ake15_status status = bcns15_initiate(&made, offer.data(), random, nullptr);
        state.reset(made);
        return status;
    }

    ake15_status respond(ake15_random_fn random = good_random)
    {
        return bcns15_respond(responder_key.data(), reply.data(), offer.data(), offer.size(),
                              random, nullptr);
    }

    ake15_status finish()
    {
        return bcns15_finish(initiator_key.data(), state.get(), reply.data(), reply.size());
    }

    // Each step is held to the oracle. A `forged` polynomial replaces both shares in transit.
    void run(const Bytes &forged = {})
    {
        const std::vector<Poly> &noise = draws.noise;
        ASSERT_EQ(initiate(), AKE15_OK);
        ASSERT_EQ(offer, oracle::initiate(noise.at(0), noise.at(1)));
        std::copy(forged.begin(), forged.end(), offer.begin());

        ASSERT_EQ(respond(), AKE15_OK);
        const auto expected =
            oracle::respond(offer, noise.at(2), noise.at(3), noise.at(4), draws.coins);
        ASSERT_EQ(reply, expected.reply);
        ASSERT_EQ(responder_key, expected.key);
        std::copy(forged.begin(), forged.end(), reply.begin());

        ASSERT_EQ(finish(), AKE15_OK);
        ASSERT_EQ(initiator_key, oracle::finish(reply, noise[0]));
    }

    std::unique_ptr<bcns15_initiator, decltype(&bcns15_initiator_free)> state{
        nullptr, bcns15_initiator_free};
    Bytes offer = Bytes(BCNS15_OFFER_BYTES, 1), reply = Bytes(BCNS15_REPLY_BYTES, 1);
    Bytes initiator_key = Bytes(BCNS15_KEY_BYTES, 1), responder_key = initiator_key;
};

bool is_zero(const Bytes &bytes)
{
    return bytes == Bytes(bytes.size());
}

TEST(Exchange, MatchesTheOracleWithFreshNoiseEveryTime)
{
    std::set<Poly> noise;
    std::set<Bytes> coins;
    for (int i = 0; i < 20; i++) {
        Parties parties;
        ASSERT_NO_FATAL_FAILURE(parties.run());
        ASSERT_EQ(parties.initiator_key, parties.responder_key);
        noise.insert(draws.noise.begin(), draws.noise.end());
        coins.insert(draws.coins);
    }
    EXPECT_EQ(noise.size(), 100U);
    EXPECT_EQ(coins.size(), 20U);
}

TEST(Exchange, AgreesAtEveryCornerOfTheNoise)
{
    for (int signs = 0; signs < 32; signs++) {
        std::deque<Poly> noise;
        for (int i = 0; i < 5; i++) {
            noise.emplace_back(n, signs >> i & 1 ? max_noise : -max_noise);
        }
        Parties parties(noise);
        ASSERT_NO_FATAL_FAILURE(parties.run());
        ASSERT_EQ(parties.initiator_key, parties.responder_key);
    }
}

TEST(Exchange, TheLargestProductsAreExact)
{
    for (int64_t word : {int64_t{0}, int64_t{1}, q / 2, q / 2 + 1, q - 1}) {
        for (int value : {-max_noise, 0, max_noise}) {
            Parties parties(std::deque<Poly>(5, Poly(n, value)));
            ASSERT_NO_FATAL_FAILURE(parties.run(oracle::encode(Poly(n, word))));
        }
    }
}

std::string line(const std::string &name, const Bytes &value)
{
    std::ostringstream text;
    text << name << " = " << std::hex << std::setfill('0');
    for (int byte : oracle::sha256(value)) {
        text << std::setw(2) << byte;
    }
    return text.str() + "\n";
}

TEST(Exchange, MatchesTheFrozenVectors)
{
    std::string computed, frozen;
    for (const std::string label : {"vector 1", "vector 2", "vector 3"}) {
        const Bytes bytes = oracle::expand(label, 5 * n + n / 4);
        std::deque<Poly> noise(5);
        for (int i = 0; i < 5 * n; i++) {
            noise[i / n].push_back(bytes[i] % 85 - 42);
        }
        Parties parties(noise, {bytes.begin() + 5 * n, bytes.end()});
        ASSERT_NO_FATAL_FAILURE(parties.run());
        computed += "[" + label + "]\n" + line("offer", parties.offer) +
                    line("reply", parties.reply) + line("key", parties.initiator_key);
    }
    std::ifstream file(FROZEN_VECTORS);
    for (std::string text; std::getline(file, text);) {
        frozen += text.empty() || text[0] == '#' ? "" : text + "\n";
    }
    EXPECT_EQ(computed, frozen);
}

// Spoils each message in turn. The initiator's secret must not survive a bad reply.
template <class Spoil> void expect_rejected(ake15_status status, Spoil spoil)
{
    Parties parties;
    ASSERT_EQ(parties.initiate(), AKE15_OK);
    ASSERT_EQ(parties.respond(), AKE15_OK);
    const Bytes good_reply = parties.reply;

    spoil(parties.reply);
    EXPECT_EQ(parties.finish(), status);
    EXPECT_TRUE(is_zero(parties.initiator_key));
    parties.reply = good_reply;
    EXPECT_EQ(parties.finish(), AKE15_ERR_STATE);

    spoil(parties.offer);
    EXPECT_EQ(parties.respond(), status);
    EXPECT_TRUE(is_zero(parties.responder_key) && is_zero(parties.reply));
}

TEST(Contract, RejectsAWordEqualToQ)
{
    for (int i : {0, 1, n / 2, n - 1}) {
        expect_rejected(AKE15_ERR_COEFFICIENT, [i](Bytes &m) { std::fill_n(&m[4 * i], 4, 0xff); });
    }
}

TEST(Contract, RejectsWrongLengths)
{
    expect_rejected(AKE15_ERR_LENGTH, [](Bytes &message) { message.clear(); });
    expect_rejected(AKE15_ERR_LENGTH, [](Bytes &message) { message.pop_back(); });
    expect_rejected(AKE15_ERR_LENGTH, [](Bytes &message) { message.push_back(0); });
}

TEST(Contract, AStateServesOnce)
{
    Parties parties;
    ASSERT_NO_FATAL_FAILURE(parties.run());
    EXPECT_EQ(parties.finish(), AKE15_ERR_STATE);
    EXPECT_TRUE(is_zero(parties.initiator_key));
}

TEST(Contract, AFailedGeneratorLeavesNothing)
{
    Parties parties;
    EXPECT_EQ(parties.respond(failing_random), AKE15_ERR_RANDOM);
    EXPECT_EQ(parties.initiate(failing_random), AKE15_ERR_RANDOM);
    EXPECT_EQ(parties.state, nullptr);
    EXPECT_TRUE(is_zero(parties.offer) && is_zero(parties.reply) && is_zero(parties.responder_key));
}

TEST(Contract, RejectsMissingArguments)
{
    Parties parties;
    uint8_t *key = parties.responder_key.data(), *offer = parties.offer.data();
    EXPECT_EQ(parties.initiate(nullptr), AKE15_ERR_ARGUMENT);
    EXPECT_EQ(parties.finish(), AKE15_ERR_ARGUMENT);
    EXPECT_EQ(bcns15_initiate(nullptr, offer, good_random, nullptr), AKE15_ERR_ARGUMENT);
    EXPECT_EQ(bcns15_respond(key, nullptr, offer, BCNS15_OFFER_BYTES, good_random, nullptr),
              AKE15_ERR_ARGUMENT);
    EXPECT_EQ(bcns15_respond(key, parties.reply.data(), nullptr, BCNS15_OFFER_BYTES, good_random,
                             nullptr),
              AKE15_ERR_ARGUMENT);
}

TEST(Contract, RefusesAnotherRoundingMode)
{
    Parties parties;
    ASSERT_EQ(parties.initiate(), AKE15_OK);
    std::fesetround(FE_UPWARD);
    EXPECT_EQ(parties.respond(), AKE15_ERR_ROUNDING);
    EXPECT_EQ(parties.finish(), AKE15_ERR_ROUNDING);
    EXPECT_EQ(parties.initiate(), AKE15_ERR_ROUNDING);
    std::fesetround(FE_TONEAREST);
}

} // namespace
