// The key check and the loading of keys, against the oracle.

#include <array>

#include <gtest/gtest.h>

#include "ake15/key_check.h"
#include "intercept.h"
#include "product.h"

namespace reference
{
namespace
{

class KeyCheck : public testing::TestWithParam<Set>
{
protected:
    const Set &oracle = GetParam();
    const size_t n = oracle.ring.n;
    const bool is_ake2048 = oracle.name == "ake2048";

    // A private key that is zero except at these indices. Those of e start at n.
    Bytes sparse_key(std::initializer_list<std::pair<size_t, int>> terms) const
    {
        Bytes key(2 * n);
        for (const auto &[index, coefficient] : terms) {
            key.at(index) = static_cast<uint8_t>(coefficient);
        }
        return key;
    }

    // Its s starts with the four terms, and its e has the three.
    Bytes correlated_key(std::array<int, 4> s, std::array<int, 3> e) const
    {
        return sparse_key(
            {{0, s[0]}, {1, s[1]}, {2, s[2]}, {3, s[3]}, {n, e[0]}, {n + 9, e[1]}, {n + 99, e[2]}});
    }

    void expect_loads(const Bytes &key) const
    {
        const product::Key loaded = product::load_key(oracle, key);
        EXPECT_TRUE(product::private_key(loaded) == key);
        EXPECT_TRUE(product::public_key(loaded) == load_key(oracle, key).public_key);
    }

    void expect_refused(const Bytes &key, ake15_status status = AKE15_ERR_KEY_CHECK) const
    {
        EXPECT_EQ(product::status_of([&] { product::load_key(oracle, key); }), status);
        EXPECT_THROW(load_key(oracle, key), std::invalid_argument);
    }
};

TEST_P(KeyCheck, StopsExactlyAtB1)
{
    Bytes key =
        is_ake2048
            ? sparse_key({{0, 127}, {1, 122}, {9, 11}, {99, 3}, {n, -127}, {n + 5, 1}, {n + 7, 1}})
            : sparse_key({{0, 127},
                          {1, 127},
                          {9, -127},
                          {99, 14},
                          {500, 4},
                          {n, -127},
                          {n + 5, 127},
                          {n + 7, 117},
                          {n + 40, 1},
                          {n + 90, 1}});
    ASSERT_EQ(measure_key(key).norm, oracle.max_norm);
    expect_loads(key);

    key.back() = 1;
    ASSERT_LE(measure_key(key).correlation, oracle.max_correlation);
    expect_refused(key);
}

TEST_P(KeyCheck, StopsExactlyAtB2)
{
    const Bytes at = is_ake2048 ? correlated_key({111, 120, 80, 0}, {56, 40, 35})
                                : correlated_key({122, 122, 100, 109}, {122, 77, 70});
    ASSERT_EQ(measure_key(at).correlation, oracle.max_correlation);
    expect_loads(at);

    // The sum is always even, since A_(n-k) = -A_k.
    const Bytes past = is_ake2048 ? correlated_key({111, 127, 73, 0}, {37, 32, 28})
                                  : correlated_key({78, 124, 123, 125}, {112, 76, 46});
    ASSERT_EQ(measure_key(past).correlation, oracle.max_correlation + 2);
    ASSERT_LE(measure_key(past).norm, oracle.max_norm);
    expect_refused(past);
}

TEST_P(KeyCheck, MeasuresDenseKeysExactly)
{
    std::vector<Bytes> keys = {Bytes(2 * n, 1), Bytes(2 * n, 0xfd),
                               sparse_key({{0, -128}, {n - 1, -128}, {2 * n - 1, 127}})};
    for (uint64_t seed = 0; seed < 8; seed++) {
        const Interception same_on_every_cpu;
        keys.push_back(product::private_key(product::generate_key(oracle, seed)));
    }
    for (const Bytes &key : keys) {
        const KeySize size = measure_key(key);
        const auto passes_with_bounds_less = [&](long norm, long correlation) {
            ake15_set set = *product::find(oracle);
            set.max_norm = NTL::to_ulong(size.norm - norm);
            set.max_correlation = NTL::to_ulong(size.correlation - correlation);
            std::vector<int16_t> scratch(2 * n);
            return ake15_key_check(scratch.data(), reinterpret_cast<const int8_t *>(key.data()),
                                   &set);
        };
        EXPECT_TRUE(passes_with_bounds_less(0, 0));
        EXPECT_FALSE(passes_with_bounds_less(1, 0));
        EXPECT_FALSE(passes_with_bounds_less(0, 1));
    }
}

TEST_P(KeyCheck, RefusesKeysWhoseSumsWouldWrap)
{
    for (const uint8_t byte : {0x80, 0x7f, 0x40, 0x04}) {
        expect_refused(Bytes(2 * n, byte));
    }
    // A_0 is 2^16 for the one set, and 2^17 for the other.
    expect_refused(is_ake2048 ? sparse_key({{0, -128}, {n / 2, -128}, {n, -128}, {n + n / 2, -128}})
                              : sparse_key({{0, -128},
                                            {n / 4, -128},
                                            {n / 2, -128},
                                            {3 * n / 4, -128},
                                            {n, -128},
                                            {n + n / 4, -128},
                                            {n + n / 2, -128},
                                            {n + 3 * n / 4, -128}}));
}

TEST_P(KeyCheck, RefusesTheZeroKey)
{
    expect_refused(Bytes(2 * n), AKE15_ERR_ZERO);
}

using KeyCheckSlow = KeyCheck;

TEST_P(KeyCheckSlow, GivesUpAfter256Draws)
{
    Interception interception;
    interception.narrow = [](size_t count) { return Small(count, GAUSS_CT_NARROW_MAX); };
    EXPECT_EQ(product::status_of([&] { product::generate_key(oracle, 0); }), AKE15_ERR_TRIES);
    EXPECT_THROW(generate_key(oracle, interception.tape), std::runtime_error);
    EXPECT_TRUE(interception.tape.empty());
}

INSTANTIATE_TEST_SUITE_P(Each, KeyCheck, testing::Values(ake2048(), ake4096()), product::set_name);
INSTANTIATE_TEST_SUITE_P(Each, KeyCheckSlow, testing::Values(ake2048(), ake4096()),
                         product::set_name);

#ifdef AKETLS_PAPER_SETS
TEST(PaperKey, IsRefusedOnlyIfZero)
{
    for (const Set &set : paper_sets()) {
        const Bytes zero(2 * set.ring.n);
        EXPECT_EQ(product::status_of([&] { product::load_key(set, zero); }), AKE15_ERR_ZERO);
        Bytes largest(set.ring.n, 0x80);
        largest.resize(2 * set.ring.n, 0x7f);
        EXPECT_TRUE(product::public_key(product::load_key(set, largest)) ==
                    load_key(set, largest).public_key)
            << set.name;
    }
}
#endif

} // namespace
} // namespace reference
