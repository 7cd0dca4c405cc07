#include <cfenv>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include "malformed.h"
#include "parties.h"

namespace ake_test
{
namespace
{

class Ake15 : public testing::Test
{
protected:
    Exchange fresh() { return {alice.get(), bob.get(), random.engine()}; }

    const ake15_set *set = ake15_set_by_name("ake2048");
    Random random{1};
    Owned<ake15_private_key> alice = generate(set, random), bob = generate(set, random),
                             mallory = generate(set, random);
};

TEST_F(Ake15, EveryExchangeAgreesOnANewKey)
{
    std::set<SessionKey> keys;
    for (int i = 0; i < 100; i++) {
        Exchange e = fresh();
        ASSERT_TRUE(e.run());
        ASSERT_TRUE(e.agreed());
        keys.insert(e.initiator.key);
    }
    EXPECT_EQ(keys.size(), 100U);
}

TEST_F(Ake15, AnImpostorGetsAnotherKey)
{
    for (Party Exchange::*side : {&Exchange::initiator, &Exchange::responder}) {
        Exchange e = fresh();
        (e.*side).own = mallory.get();
        ASSERT_TRUE(e.run());
        EXPECT_FALSE(e.agreed());
    }
}

TEST_F(Ake15, TheKeyDependsOnEachPartOfTheBinding)
{
    for (Bytes Party::*part : {&Party::initiator_id, &Party::responder_id, &Party::session}) {
        Exchange e = fresh();
        (e.responder.*part)[0] ^= 1;
        ASSERT_TRUE(e.run());
        EXPECT_FALSE(e.agreed());
    }
}

TEST_F(Ake15, MovingAByteBetweenIdentitiesChangesTheKey)
{
    Exchange e = fresh();
    e.initiator.initiator_id = {1, 2};
    e.initiator.responder_id = {3};
    e.responder.initiator_id = {1};
    e.responder.responder_id = {2, 3};
    ASSERT_TRUE(e.run());
    EXPECT_FALSE(e.agreed());
}

TEST_F(Ake15, AFlippedBitInTheReplyChangesTheKey)
{
    for (size_t at : {size_t{0}, kPackedBytes - 5, kPackedBytes, kPackedBytes + 255}) {
        Exchange e = fresh();
        ASSERT_EQ(e.initiate(), AKE15_OK);
        ASSERT_EQ(e.respond(), AKE15_OK);
        e.reply[at] ^= 1;
        ASSERT_EQ(e.finish(), AKE15_OK);
        EXPECT_FALSE(e.agreed()) << at;
    }
}

TEST_F(Ake15, RejectsMalformedOffer)
{
    for (const Damage &damage : damages()) {
        Exchange e = fresh();
        ASSERT_EQ(e.initiate(), AKE15_OK);
        damage.apply(e.offer);
        EXPECT_EQ(e.respond(), damage.status) << damage.name;
        EXPECT_TRUE(is_zero(e.responder.key) && is_zero(e.reply)) << damage.name;
    }
}

TEST_F(Ake15, RejectsMalformedReplyAndThenEvenTheRightOne)
{
    for (const Damage &damage : damages()) {
        Exchange e = fresh();
        ASSERT_EQ(e.initiate(), AKE15_OK);
        ASSERT_EQ(e.respond(), AKE15_OK);
        const Bytes right = e.reply;
        damage.apply(e.reply);
        EXPECT_EQ(e.finish(), damage.status) << damage.name;
        EXPECT_TRUE(is_zero(e.initiator.key)) << damage.name;
        e.reply = right;
        EXPECT_EQ(e.finish(), AKE15_ERR_STATE) << damage.name;
    }
}

TEST_F(Ake15, StateIsSingleUse)
{
    Exchange e = fresh();
    ASSERT_TRUE(e.run());
    EXPECT_EQ(e.finish(), AKE15_ERR_STATE);
    EXPECT_TRUE(is_zero(e.initiator.key));
}

TEST_F(Ake15, RejectsOurOwnKeyAsThePeers)
{
    Exchange e(alice.get(), alice.get(), 1);
    ASSERT_EQ(e.initiate(), AKE15_OK);
    EXPECT_EQ(e.respond(), AKE15_ERR_OWN_KEY);
    EXPECT_EQ(e.finish(), AKE15_ERR_OWN_KEY);
}

TEST_F(Ake15, RejectsMissingIdentity)
{
    Exchange e = fresh();
    e.initiator.responder_id.clear();
    e.responder.initiator_id.clear();
    EXPECT_EQ(e.initiate(), AKE15_ERR_ARGUMENT);
    EXPECT_EQ(e.respond(), AKE15_ERR_ARGUMENT);
    EXPECT_EQ(e.finish(), AKE15_ERR_ARGUMENT);
}

TEST_F(Ake15, RejectsWronglySizedOutput)
{
    Exchange e = fresh();
    e.offer.pop_back();
    EXPECT_EQ(e.initiate(), AKE15_ERR_ARGUMENT);
    e.offer.push_back(0);
    e.reply.pop_back();
    EXPECT_EQ(e.respond(), AKE15_ERR_ARGUMENT);
}

// Runs each step once with `fault` on, and expects `status` and nothing in the outputs.
void expect_each_step_fails(Exchange &e, const std::function<void(bool)> &fault,
                            ake15_status status)
{
    auto under_fault = [&](ake15_status (Exchange::*step)()) {
        fault(true);
        ake15_status result = (e.*step)();
        fault(false);
        return result;
    };
    EXPECT_EQ(under_fault(&Exchange::initiate), status);
    EXPECT_TRUE(e.state == nullptr && is_zero(e.offer));
    ASSERT_EQ(e.initiate(), AKE15_OK);
    EXPECT_EQ(under_fault(&Exchange::respond), status);
    EXPECT_TRUE(is_zero(e.reply) && is_zero(e.responder.key));
    ASSERT_EQ(e.respond(), AKE15_OK);
    EXPECT_EQ(under_fault(&Exchange::finish), status);
    EXPECT_TRUE(is_zero(e.initiator.key));
}

TEST_F(Ake15, ReportsAFailedGenerator)
{
    Exchange e = fresh();
    expect_each_step_fails(
        e, [&](bool on) { e.random.broken = on; }, AKE15_ERR_RANDOM);
}

TEST_F(Ake15, RefusesOtherRoundingModes)
{
    for (int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
        Exchange e = fresh();
        expect_each_step_fails(
            e, [&](bool on) { std::fesetround(on ? mode : FE_TONEAREST); }, AKE15_ERR_ROUNDING);
    }
}

// Runs that many exchanges on each of 100 pairs of keys, and counts those that agree.
int agreements(int exchanges)
{
    constexpr int kThreads = 2, kKeyPairs = 50;
    std::array<int, kThreads> agreed{};
    std::vector<std::thread> threads;

    threads.reserve(kThreads);
    for (int t = 0; t < kThreads; t++) {
        threads.emplace_back([t, exchanges, &agreed] {
            Random random(t);
            for (int pair = 0; pair < kKeyPairs; pair++) {
                auto first = generate(ake15_set_by_index(0), random);
                auto second = generate(ake15_set_by_index(0), random);
                for (int i = 0; i < exchanges; i++) {
                    Exchange e(first.get(), second.get(), random.engine());
                    agreed[t] += e.run() && e.agreed();
                }
            }
        });
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    return agreed[0] + agreed[1];
}

TEST(Ake15Slow, TenThousandExchangesAgree)
{
    EXPECT_EQ(agreements(100), 10000);
}

TEST(Ake15Full, OneHundredThousandExchangesAgree)
{
    EXPECT_EQ(agreements(1000), 100000);
}

} // namespace
} // namespace ake_test
