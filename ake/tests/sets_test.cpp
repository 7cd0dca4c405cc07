// What every parameter set must do.
#include <gtest/gtest.h>

#include "parties.h"

namespace ake_test
{
namespace
{

std::vector<std::string> set_names()
{
    std::vector<std::string> names;
    for (size_t i = 0; ake15_set_by_index(i) != nullptr; i++) {
        names.emplace_back(ake15_set_name(ake15_set_by_index(i)));
    }
    return names;
}

class EachSet : public testing::TestWithParam<std::string>
{
protected:
    Exchange fresh() { return {alice.get(), bob.get(), random.engine()}; }

    int agreements(int count)
    {
        int agreed = 0;
        for (int i = 0; i < count; i++) {
            Exchange e = fresh();
            agreed += e.run() && e.agreed();
        }
        return agreed;
    }

    const ake15_set *set = ake15_set_by_name(GetParam().c_str());
    Random random{3};
    Owned<ake15_private_key> alice = generate(set, random), bob = generate(set, random);
};
using EachSetSlow = EachSet;

TEST_P(EachSet, Agrees)
{
    EXPECT_EQ(agreements(5), 5);
}

TEST_P(EachSetSlow, AgreesEveryTime)
{
    EXPECT_EQ(agreements(300), 300);
}

TEST_P(EachSet, GivesAnImpostorAnotherKey)
{
    const auto mallory = generate(set, random);
    for (Party Exchange::*side : {&Exchange::initiator, &Exchange::responder}) {
        Exchange e = fresh();
        (e.*side).own = mallory.get();
        ASSERT_TRUE(e.run());
        EXPECT_FALSE(e.agreed());
    }
}

TEST_P(EachSet, RejectsAnUnreducedLastValue)
{
    Exchange e = fresh();
    ASSERT_EQ(e.initiate(), AKE15_OK);
    std::fill(e.offer.end() - 16, e.offer.end(), 0xff);
    EXPECT_EQ(e.respond(), AKE15_ERR_COEFFICIENT);
}

TEST_P(EachSet, ReloadsItsPrivateKey)
{
    Bytes encoded(ake15_private_key_bytes(set));
    ake15_private_key *parsed = nullptr;

    ASSERT_EQ(ake15_private_key_write(encoded.data(), encoded.size(), alice.get()), AKE15_OK);
    ASSERT_EQ(ake15_private_key_parse(&parsed, set, encoded.data(), encoded.size()), AKE15_OK);
    const Owned<ake15_private_key> loaded(parsed);
    EXPECT_TRUE(ake15_public_key_equal(ake15_private_key_public(parsed),
                                       ake15_private_key_public(alice.get())));
}

TEST_P(EachSet, NeedsTheOptInExactlyIfItIsOneOfThePapers)
{
    const bool is_weak = GetParam().rfind("paper-", 0) == 0;
    const ake15_status expected = is_weak ? AKE15_ERR_WEAK_SET : AKE15_OK;
    Exchange e = fresh();

    EXPECT_EQ(ake15_set_weakness(set) != nullptr, is_weak);
    ASSERT_EQ(e.initiate(), AKE15_OK);
    e.initiator.allow_weak_set = e.responder.allow_weak_set = false;
    EXPECT_EQ(e.respond(), expected);
    EXPECT_EQ(e.initiate(), expected);
    EXPECT_EQ(is_zero(e.offer) && is_zero(e.reply), is_weak);
}

TEST_P(EachSet, RefusesAPeerOfAnotherSet)
{
    const auto other = generate(ake15_set_by_index(set == ake15_set_by_index(0) ? 1 : 0), random);
    Exchange e = fresh();

    ASSERT_EQ(e.initiate(), AKE15_OK);
    e.initiator.peer = e.responder.peer = ake15_private_key_public(other.get());
    EXPECT_EQ(e.respond(), AKE15_ERR_SET_MISMATCH);
    EXPECT_EQ(e.finish(), AKE15_ERR_SET_MISMATCH);
}

std::string test_name(const testing::TestParamInfo<std::string> &info)
{
    std::string name = info.param;
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
}

INSTANTIATE_TEST_SUITE_P(, EachSet, testing::ValuesIn(set_names()), test_name);
INSTANTIATE_TEST_SUITE_P(, EachSetSlow, testing::ValuesIn(set_names()), test_name);

} // namespace
} // namespace ake_test
