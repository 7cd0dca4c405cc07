#include <cstring>

#include <gtest/gtest.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "sha2/hmac.h"
#include "sha2/sha256.h"
#include "support.h"

namespace
{

Bytes ours(const Bytes &data)
{
    Bytes digest(BASE_SHA256_BYTES);
    base_sha256(digest.data(), data.data(), data.size());
    return digest;
}

std::string openssl(const Bytes &data)
{
    Bytes digest(SHA256_DIGEST_LENGTH);
    SHA256(data.data(), data.size(), digest.data());
    return hex(digest);
}

std::string finish(base_sha256_ctx &ctx)
{
    Bytes digest(BASE_SHA256_BYTES);
    base_sha256_final(digest.data(), &ctx);
    return hex(digest);
}

TEST(Sha256, MatchesPublishedVectors)
{
    EXPECT_EQ(hex(ours({})), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    EXPECT_EQ(hex(ours({'a', 'b', 'c'})),
              "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    EXPECT_EQ(hex(ours(Bytes(1000000, 'a'))),
              "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST(Sha256, MatchesOpenSslAtEveryLength)
{
    for (size_t len = 0; len <= 6400; len += len < 320 ? 1 : 61) {
        const Bytes data = random_bytes(len, len);
        ASSERT_EQ(hex(ours(data)), openssl(data)) << len;
    }
}

TEST(Sha256, AnyNumberOfStreamsMatchesOpenSsl)
{
    for (size_t count : {0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 19}) {
        for (size_t len = 0; len <= 2700; len += len < 130 ? 1 : 58) {
            std::vector<Bytes> messages(count);
            std::vector<const uint8_t *> pointers;
            Bytes digests(count * BASE_SHA256_BYTES);
            std::string expected;

            for (size_t i = 0; i < count; i++) {
                messages[i] = random_bytes(len, len << 8 | i);
                pointers.push_back(messages[i].data());
                expected += openssl(messages[i]);
            }
            base_sha256_many(digests.data(), pointers.data(), count, len);
            ASSERT_EQ(hex(digests), expected) << count << " of " << len;
        }
    }
}

TEST(Hmac, MatchesOpenSslAroundTheBlockSize)
{
    for (size_t key_len : {0, 1, 32, 63, 64, 65, 200}) {
        for (size_t len : {0, 1, 55, 56, 64, 300}) {
            const Bytes key = random_bytes(key_len + 1, 1), data = random_bytes(len, 2);
            Bytes tag(BASE_SHA256_BYTES), expected(BASE_SHA256_BYTES);

            base_hmac(tag.data(), key.data(), key_len, data.data(), len);
            HMAC(EVP_sha256(), key.data(), static_cast<int>(key_len), data.data(), len,
                 expected.data(), nullptr);
            ASSERT_EQ(hex(tag), hex(expected)) << key_len << ", " << len;
        }
    }
}

TEST(Sha256, CutsDoNotChangeTheDigest)
{
    const Bytes data = random_bytes(300, 1);
    const std::string expected = openssl(data);

    for (size_t first = 0; first <= 130; first++) {
        for (size_t second = 0; second <= 130; second++) {
            base_sha256_ctx ctx;
            base_sha256_init(&ctx);
            base_sha256_update(&ctx, data.data(), first);
            base_sha256_update(&ctx, data.data() + first, second);
            base_sha256_update(&ctx, data.data() + first + second, data.size() - first - second);
            ASSERT_EQ(finish(ctx), expected) << first << " + " << second;
        }
    }
}

TEST(Sha256, FinalWipesItsContextAndSparesACopy)
{
    const Bytes data = random_bytes(100, 2);
    const base_sha256_ctx zero{};
    base_sha256_ctx ctx;

    base_sha256_init(&ctx);
    base_sha256_update(&ctx, data.data(), 70);
    base_sha256_ctx copy = ctx;
    EXPECT_EQ(finish(ctx), openssl({data.begin(), data.begin() + 70}));
    EXPECT_EQ(std::memcmp(&ctx, &zero, sizeof ctx), 0);
    base_sha256_update(&copy, data.data() + 70, 30);
    EXPECT_EQ(finish(copy), openssl(data));
}

} // namespace
