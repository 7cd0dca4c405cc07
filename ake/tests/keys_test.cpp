#include <gtest/gtest.h>

#include "malformed.h"
#include "parties.h"

namespace ake_test
{
namespace
{

class Ake15Keys : public testing::Test
{
protected:
    Ake15Keys()
    {
        EXPECT_EQ(ake15_private_key_write(secret.data(), secret.size(), key.get()), AKE15_OK);
        EXPECT_EQ(ake15_public_key_write(packed.data(), packed.size(), public_half), AKE15_OK);
    }

    template <typename Key, typename Parse>
    Owned<Key> parse(Parse function, const Bytes &in, ake15_status expected)
    {
        Key *parsed = nullptr;
        EXPECT_EQ(function(&parsed, set, in.data(), in.size()), expected);
        EXPECT_EQ(parsed != nullptr, expected == AKE15_OK);
        return Owned<Key>(parsed);
    }
    Owned<ake15_private_key> parse_private(const Bytes &in, ake15_status expected)
    {
        return parse<ake15_private_key>(ake15_private_key_parse, in, expected);
    }
    Owned<ake15_public_key> parse_public(const Bytes &in, ake15_status expected)
    {
        return parse<ake15_public_key>(ake15_public_key_parse, in, expected);
    }

    const ake15_set *set = ake15_set_by_name("ake2048");
    Random random{2};
    Owned<ake15_private_key> key = generate(set, random);
    const ake15_public_key *public_half = ake15_private_key_public(key.get());
    Bytes secret = Bytes(4096), packed = Bytes(kPackedBytes);
};

TEST(Ake15Sets, AreFoundByIndexIdAndName)
{
    const ake15_set *set = ake15_set_by_index(0);
    ASSERT_NE(set, nullptr);
    EXPECT_STREQ(ake15_set_name(set), "ake2048");
    EXPECT_EQ(ake15_set_by_id(1), set);
    EXPECT_EQ(ake15_offer_bytes(set), 12800U);
    EXPECT_EQ(ake15_reply_bytes(set), 13056U);
    EXPECT_EQ(ake15_set_by_id(0), nullptr);
    EXPECT_EQ(ake15_set_by_name("ake"), nullptr);
    EXPECT_EQ(ake15_set_by_name(nullptr), nullptr);
}

TEST_F(Ake15Keys, LoadedKeysAreTheSameKeys)
{
    auto loaded = parse_private(secret, AKE15_OK);
    auto peer = parse_public(packed, AKE15_OK);
    auto other = generate(set, random);
    EXPECT_TRUE(ake15_public_key_equal(peer.get(), public_half));
    EXPECT_TRUE(ake15_public_key_equal(peer.get(), ake15_private_key_public(loaded.get())));
    EXPECT_FALSE(ake15_public_key_equal(peer.get(), ake15_private_key_public(other.get())));

    Exchange e(loaded.get(), other.get(), 1);
    e.responder.peer = peer.get();
    EXPECT_TRUE(e.run() && e.agreed());
}

TEST_F(Ake15Keys, RejectsMalformedPublicKey)
{
    for (const Damage &damage : damages()) {
        SCOPED_TRACE(damage.name);
        Bytes damaged = packed;
        damage.apply(damaged);
        parse_public(damaged, damage.status);
    }
}

TEST_F(Ake15Keys, AcceptsCoefficientJustBelowQ)
{
    set_value(packed, 2047, kQ - 1);
    EXPECT_NE(parse_public(packed, AKE15_OK), nullptr);
}

TEST_F(Ake15Keys, RejectsMalformedPrivateKey)
{
    parse_private(Bytes(secret.begin(), secret.end() - 1), AKE15_ERR_LENGTH);
    parse_private(Bytes(4096, 0), AKE15_ERR_ZERO);
    // The largest norm; then a small norm with a large correlation.
    parse_private(Bytes(4096, 0x80), AKE15_ERR_KEY_CHECK);
    parse_private(Bytes(4096, 1), AKE15_ERR_KEY_CHECK);
}

TEST_F(Ake15Keys, GenerationReportsAFailedGenerator)
{
    ake15_private_key *made = nullptr;
    random.broken = true;
    EXPECT_EQ(ake15_private_key_generate(&made, set, Random::fill, &random), AKE15_ERR_RANDOM);
    EXPECT_EQ(made, nullptr);
}

} // namespace
} // namespace ake_test
