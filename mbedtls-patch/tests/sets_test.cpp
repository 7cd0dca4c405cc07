// Every parameter set of the build over TLS, and peers whose sets differ.
#include <openssl/sha.h>

#include "ake/ake15.h"
#include "expect.h"
#include "mbedtls/sha512.h"
#include "mbedtls/ssl_cache.h"

namespace tls_test
{
namespace
{

std::vector<std::string> set_names()
{
    std::vector<std::string> names;
    while (const ake15_set *set = ake15_set_by_index(names.size())) {
        names.emplace_back(ake15_set_name(set));
    }
    return names;
}

Pair &pin(Pair &pair, const std::string &server_set, const std::string &client_set)
{
    return pair.pin(unsigned_of(server_set, "server.test"), unsigned_of(client_set, "client.test"));
}

Bytes sha384(const Bytes &data)
{
    Bytes digest(SHA384_DIGEST_LENGTH);
    SHA384(data.data(), data.size(), digest.data());
    return digest;
}

class EachSet : public testing::TestWithParam<std::string>
{
protected:
    const std::string set = GetParam();

    // Returns the bytes of the handshake.
    size_t connect(Pair &pair, bool choppy) const
    {
        pair.client.choppy = pair.server.choppy = choppy;
        EXPECT_TRUE(allow_weak_sets(pair).handshake()) << describe(pair.server);
        size_t bytes = pair.total_bytes();
        expect_connects(pair, suite_of(set));
        EXPECT_LE(pair.client.longest_record, max_record);
        EXPECT_LE(pair.server.longest_record, max_record);
        RecordProperty("bytes", static_cast<int>(bytes));
        return bytes;
    }
};

TEST_P(EachSet, ConnectsPinned)
{
    const std::map<std::string, size_t> documented = {
        {"ake2048", 26369}, {"ake4096", 58443},  {"paper-1", 10881},  {"paper-2", 40715},
        {"paper-3", 33030}, {"paper-4", 129055}, {"paper-5", 100383}, {"paper-6", 83989}};
    for (bool choppy : {false, true}) {
        Pair pair;
        EXPECT_EQ(connect(pin(pair, set, set), choppy), documented.at(set));
    }
}

TEST_P(EachSet, ConnectsWithCertificatesSentInFewerBytesThanThePaper)
{
    const std::map<std::string, size_t> published = {
        {"paper-1", 33125}, {"paper-3", 102250}, {"paper-5", 312250}, {"paper-6", 264500}};
    auto server = signed_of(set, "server.test"), client = signed_of(set, "client.test");
    for (bool choppy : {false, true}) {
        Pair pair;
        size_t bytes = connect(pair.certify(server, client), choppy);
        EXPECT_TRUE(contains(pair.server.sent[certificate], server->der()));
        EXPECT_TRUE(contains(pair.client.sent[certificate], client->der()));
        if (published.count(set) != 0) {
            EXPECT_LT(bytes, published.at(set));
        }
    }
}

TEST_P(EachSet, NeedsTheOptInOfBothSidesExactlyIfWeak)
{
    bool is_weak = set.rfind("paper-", 0) == 0;
    Pair client_refuses, server_refuses;
    aketls_ssl_conf_weak_sets(pin(client_refuses, set, set).server.conf, AKETLS_WEAK_SETS_ALLOWED);
    aketls_ssl_conf_weak_sets(pin(server_refuses, set, set).client.conf, AKETLS_WEAK_SETS_ALLOWED);
    server_refuses.server.own(cast().server);
    if (is_weak) {
        expect_no_hello(client_refuses, "weak_set");
        expect_refusal(server_refuses, server_refuses.server, "weak_set", "insufficient_security");
    } else {
        expect_connects(client_refuses, suite_of(set));
        expect_connects(server_refuses, suite_of(set));
    }
}

TEST_P(EachSet, AMismatchNamesBothSetsOnBothSides)
{
    const std::string other = set == "ake2048" ? "ake4096" : "ake2048";
    auto text = [](const std::string &own, const std::string &peer) {
        return "the parameter sets differ: our key is " + own + " and the peer's is " + peer +
               " (sent alert handshake_failure)";
    };
    for (bool is_limited : {false, true}) {
        Pair pair;
        pair.client.choppy = pair.server.choppy = is_limited;
        if (is_limited) {
            pair.server.limit_suites({suite_of(set)});
        }
        EXPECT_FALSE(allow_weak_sets(pin(pair, set, other)).handshake());
        EXPECT_EQ(describe(pair.server), text(set, other));
        EXPECT_EQ(describe(pair.client), text(other, set));
        EXPECT_EQ(cause(pair.server), "set_mismatch");
        EXPECT_EQ(cause(pair.client), "set_mismatch");
    }
}

TEST_P(EachSet, AServerWithKeysOfEverySetPicksTheClients)
{
    Pair pair;
    for (const std::string &name : set_names()) {
        pair.server.own(signed_of(name, "server.test"));
    }
    pair.client.own(signed_of(set, "client.test"));
    pair.client.trust(cast().ca);
    pair.server.trust(cast().ca);
    expect_connects(allow_weak_sets(pair), suite_of(set));
    EXPECT_EQ(aketls_pk_get_set_name(&mbedtls_ssl_get_peer_cert(pair.client.ssl())->pk), set);
}

INSTANTIATE_TEST_SUITE_P(Sets, EachSet, testing::ValuesIn(set_names()));

TEST(Sets, AClientOffersAndAcceptsOnlyTheSuiteOfItsKey)
{
    for (auto [set, other] : {std::pair("ake2048", "ake4096"), std::pair("ake4096", "ake2048")}) {
        auto swap_suite = [from = suite_of(set), to = suite_of(other)](Bytes &hello) {
            // The suite's second byte, in a ClientHello or a ServerHello.
            size_t at = 35 + hello[34] + (hello[35 + hello[34]] == 0xff ? 1 : 3);
            ASSERT_EQ(hello.at(at), from & 0xff);
            hello[at] = to & 0xff;
        };
        Pair to_server, to_client, limited;
        pin(to_server, set, set).client.tamper[client_hello] = swap_suite;
        expect_refusal(to_server, to_server.server, "no_common_suite", "handshake_failure",
                       "no_common_suite");
        pin(to_client, set, set).server.tamper[server_hello] = swap_suite;
        expect_refusal(to_client, to_client.client, "no_common_suite", "handshake_failure");
        EXPECT_EQ(offered_suites(to_client.client.sent[client_hello]),
                  (std::vector<int>{suite_of(set), MBEDTLS_SSL_EMPTY_RENEGOTIATION_INFO}));
        pin(limited, set, set).client.limit_suites({suite_of(other)});
        expect_no_hello(limited, "suite_disabled");
    }
}

TEST(Sets, Ake4096NamesCertificatesBySha384)
{
    auto server = unsigned_of("ake4096", "server.test");
    auto client = unsigned_of("ake4096", "client.test");
    Pair pair;
    ASSERT_TRUE(pair.pin(server, client).handshake());
    Bytes der = server->der(), server_id = sha384(der), client_id = sha384(client->der());
    EXPECT_EQ(get_extension(pair.client.sent[client_hello], client_hello, ake15_extension),
              from_hex("0002") + prefixed(1, client_id) + prefixed(2, prefixed(1, server_id)));
    EXPECT_EQ(pair.server.sent[certificate], prefixed(3, prefixed(3, server_id)));
    EXPECT_EQ(pair.client.sent[certificate], prefixed(3, prefixed(3, client_id)));

    Bytes sha256(SHA256_DIGEST_LENGTH);
    SHA256(der.data(), der.size(), sha256.data());
    EXPECT_EQ(server->fingerprint(), sha256);
}

TEST(Sets, Ake4096ComparesWholeFingerprints)
{
    auto server = unsigned_of("ake4096", "server.test");
    auto client = unsigned_of("ake4096", "client.test");
    Pair altered;
    altered.pin(server, client).server.tamper[certificate] = [](Bytes &body) { body.back() ^= 1; };
    expect_refusal(altered, altered.client, "wrong_certificate", "illegal_parameter");

    Pair shortened;
    shortened.pin(server, client).client.tamper[client_hello] = [&](Bytes &hello) {
        Bytes prefix = sha384(server->der());
        prefix.resize(32);
        set_extension(hello, client_hello, ake15_extension,
                      from_hex("0002") + prefixed(1, sha384(client->der())) +
                          prefixed(2, prefixed(1, prefix)));
    };
    shortened.handshake();
    EXPECT_EQ(get_extension(shortened.server.sent[server_hello], server_hello, ake15_extension),
              from_hex("0002 02"));
}

TEST(Sets, Ake4096Resumes)
{
    Owned<mbedtls_ssl_cache_context, mbedtls_ssl_cache_init, mbedtls_ssl_cache_free> cache;
    Pair pair;
    mbedtls_ssl_conf_session_cache(pair.server.conf, cache, mbedtls_ssl_cache_get,
                                   mbedtls_ssl_cache_set);
    ASSERT_TRUE(pin(pair, "ake4096", "ake4096").handshake());
    Session session;
    check(mbedtls_ssl_get_session(pair.client.ssl(), session));
    pair.reset();
    pair.server.sent.clear();
    check(mbedtls_ssl_set_session(pair.client.ssl(), session));
    expect_connects(pair, AKETLS_SUITE_AES_256_GCM_SHA384);
    EXPECT_EQ(pair.server.sent.count(certificate), 0U);
}

TEST(Sets, Sha384AndSha512AgreeWithOpenSsl)
{
    for (size_t len : {0, 111, 112, 127, 128, 129, 256, 384, 1000}) {
        Bytes data(len + 1), ours(SHA512_DIGEST_LENGTH), theirs(ours.size());
        test_random(nullptr, data.data(), data.size());
        for (int is_384 : {1, 0}) {
            check(mbedtls_sha512(data.data() + 1, len, ours.data(), is_384));
            (is_384 != 0 ? SHA384 : SHA512)(data.data() + 1, len, theirs.data());
            EXPECT_EQ(ours, theirs) << len;
        }
    }
}

} // namespace
} // namespace tls_test
