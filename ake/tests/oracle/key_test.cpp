// The key check and the loading of keys, against the oracle.

#include <gtest/gtest.h>

#include "ake15/key_check.h"
#include "intercept.h"
#include "product.h"

namespace reference
{
namespace
{

constexpr size_t n = 2048;

// A private key that is zero except at these indices. Those of e start at n.
Bytes sparse_key(std::initializer_list<std::pair<size_t, int>> terms)
{
    Bytes key(2 * n);
    for (const auto &[index, coefficient] : terms) {
        key.at(index) = static_cast<uint8_t>(coefficient);
    }
    return key;
}

void expect_loads(const Bytes &key)
{
    const product::Key loaded = product::load_key(key);
    EXPECT_TRUE(product::private_key(loaded) == key);
    EXPECT_TRUE(product::public_key(loaded) == load_key(ake2048(), key).public_key);
}

void expect_refused(const Bytes &key, ake15_status status = AKE15_ERR_KEY_CHECK)
{
    EXPECT_EQ(product::status_of([&] { product::load_key(key); }), status);
    EXPECT_THROW(load_key(ake2048(), key), std::invalid_argument);
}

TEST(KeyCheck, StopsExactlyAtB1)
{
    Bytes key =
        sparse_key({{0, 127}, {1, 122}, {9, 11}, {99, 3}, {n, -127}, {n + 5, 1}, {n + 7, 1}});
    ASSERT_EQ(measure_key(key).norm, ake2048().max_norm);
    expect_loads(key);

    key.back() = 1;
    ASSERT_LE(measure_key(key).correlation, ake2048().max_correlation);
    expect_refused(key);
}

TEST(KeyCheck, StopsExactlyAtB2)
{
    const Bytes at = sparse_key({{0, 111}, {1, 120}, {2, 80}, {n, 56}, {n + 9, 40}, {n + 99, 35}});
    ASSERT_EQ(measure_key(at).correlation, ake2048().max_correlation);
    expect_loads(at);

    // The sum is always even, since A_(n-k) = -A_k.
    const Bytes past =
        sparse_key({{0, 111}, {1, 127}, {2, 73}, {n, 37}, {n + 9, 32}, {n + 99, 28}});
    ASSERT_EQ(measure_key(past).correlation, ake2048().max_correlation + 2);
    ASSERT_LE(measure_key(past).norm, ake2048().max_norm);
    expect_refused(past);
}

TEST(KeyCheck, MeasuresDenseKeysExactly)
{
    std::vector<Bytes> keys = {Bytes(2 * n, 1), Bytes(2 * n, 0xfd),
                               sparse_key({{0, -128}, {n - 1, -128}, {2 * n - 1, 127}})};
    for (uint64_t seed = 0; seed < 8; seed++) {
        const Interception same_on_every_cpu;
        keys.push_back(product::private_key(product::generate_key(seed)));
    }
    for (const Bytes &key : keys) {
        const KeySize size = measure_key(key);
        const auto passes_with_bounds_less = [&](long norm, long correlation) {
            ake15_set set = *product::ake2048();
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

TEST(KeyCheck, RefusesKeysWhoseSumsWouldWrap)
{
    for (const uint8_t byte : {0x80, 0x7f, 0x40, 0x04}) {
        expect_refused(Bytes(2 * n, byte));
    }
    expect_refused(sparse_key({{0, -128}, {n / 2, -128}, {n, -128}, {n + n / 2, -128}}));
}

TEST(KeyCheck, RefusesTheZeroKey)
{
    expect_refused(Bytes(2 * n), AKE15_ERR_ZERO);
}

TEST(KeyGeneration, GivesUpAfter256Draws)
{
    Interception interception;
    interception.narrow = [](size_t count) { return Small(count, GAUSS_CT_NARROW_MAX); };
    EXPECT_EQ(product::status_of([] { product::generate_key(0); }), AKE15_ERR_TRIES);
    EXPECT_THROW(generate_key(ake2048(), interception.tape), std::runtime_error);
    EXPECT_TRUE(interception.tape.empty());
}

} // namespace
} // namespace reference
