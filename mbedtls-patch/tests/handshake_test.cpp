// Handshakes that succeed: their bytes, their flights and what the program learns from them.
#include "expect.h"

namespace tls_test
{
namespace
{

Bytes peer_der(Endpoint &end)
{
    const mbedtls_x509_crt *crt = mbedtls_ssl_get_peer_cert(end.ssl());
    return {crt->raw.p, crt->raw.p + crt->raw.len};
}

Bytes list_of(const Bytes &entry)
{
    return prefixed(3, prefixed(3, entry));
}

TEST(Handshake, PinnedTakesTwoRoundTripsWithinTheByteLimits)
{
    Pair pair;
    ASSERT_TRUE(pair.pin().handshake());
    EXPECT_EQ(pair.flights, (std::vector<size_t>{174, 12981, 13163, 51}));
    EXPECT_LE(pair.total_bytes(), 27000U);
    EXPECT_LE(*std::max_element(pair.flights.begin(), pair.flights.end()), 14400U);
    EXPECT_EQ(pair.client.writes, 4U);
    EXPECT_EQ(pair.server.writes, 4U);
}

TEST(Handshake, OrdinaryCallsGiveTheSuiteAndVerifiedPeers)
{
    Pair pair;
    expect_connects(pair.pin());
    EXPECT_STREQ(mbedtls_ssl_get_ciphersuite(pair.client.ssl()),
                 AKETLS_SUITE_AES_128_GCM_SHA256_NAME);
    EXPECT_EQ(peer_der(pair.client), cast().server->der());
    EXPECT_EQ(peer_der(pair.server), cast().client->der());
    EXPECT_EQ(mbedtls_ssl_get_verify_result(pair.client.ssl()), 0U);
    EXPECT_EQ(mbedtls_ssl_get_verify_result(pair.server.ssl()), 0U);
}

TEST(Handshake, MessagesAreAsDocumented)
{
    Pair pair;
    ASSERT_TRUE(pair.pin().handshake());
    auto &client = pair.client.sent, &server = pair.server.sent;
    Bytes client_id = cast().client->fingerprint(), server_id = cast().server->fingerprint();
    EXPECT_EQ(get_extension(client[client_hello], client_hello, ake15_extension),
              from_hex("0001 20") + client_id + from_hex("0021 20") + server_id);
    EXPECT_EQ(get_extension(server[server_hello], server_hello, ake15_extension),
              from_hex("0001 03"));
    EXPECT_EQ(server[certificate], from_hex("000023 000020") + server_id);
    EXPECT_EQ(client[certificate], from_hex("000023 000020") + client_id);
    EXPECT_EQ(server[MBEDTLS_SSL_HS_CERTIFICATE_REQUEST], from_hex("01f5 0004 0403 0401 0000"));
    EXPECT_EQ(server[MBEDTLS_SSL_HS_SERVER_KEY_EXCHANGE].size(), 12800U);
    EXPECT_EQ(client[MBEDTLS_SSL_HS_CLIENT_KEY_EXCHANGE].size(), 13056U);
    EXPECT_EQ(client.count(MBEDTLS_SSL_HS_CERTIFICATE_VERIFY), 0U);
}

TEST(Handshake, CertificatesFromACaAreSentWithinTheByteLimit)
{
    Pair pair;
    auto server = signed_ake15("server.test"), client = signed_ake15("client.test");
    ASSERT_TRUE(pair.certify(server, client).handshake());
    EXPECT_EQ(pair.flights.size(), 4U);
    EXPECT_LE(pair.total_bytes(), 54000U);
    EXPECT_EQ(pair.server.sent[certificate], list_of(server->der()));
    EXPECT_EQ(pair.client.sent[certificate], list_of(client->der()));
    expect_connects(pair);
}

TEST(Handshake, OneSideMayBePinnedAndTheOtherSigned)
{
    Pair pair;
    auto client = signed_ake15("client.test");
    pair.certify(cast().server, client).client.trust(cast().server);
    expect_connects(pair);
    EXPECT_EQ(pair.server.sent[certificate], list_of(cast().server->fingerprint()));
    EXPECT_EQ(pair.client.sent[certificate], list_of(client->der()));
}

TEST(Handshake, IntermediatesFollowAKnownLeaf)
{
    auto middle = make_signed("Middle", Algorithm::ecdsa, MBEDTLS_X509_KU_KEY_CERT_SIGN, cast().ca);
    auto server =
        make_signed("server.test", Algorithm::ake15, MBEDTLS_X509_KU_KEY_AGREEMENT, middle);
    check(mbedtls_x509_crt_parse_der(server->crt, middle->crt->raw.p, middle->crt->raw.len));
    Pair pair;
    pair.pin(server).client.trust(cast().ca);
    expect_connects(pair);
    EXPECT_EQ(pair.server.sent[certificate],
              prefixed(3, prefixed(3, server->fingerprint()) + prefixed(3, middle->der())));
}

TEST(Handshake, SessionOutlivesTheTrustList)
{
    Pair pair;
    ASSERT_TRUE(pair.pin().handshake());
    const mbedtls_x509_crt *peer = mbedtls_ssl_get_peer_cert(pair.server.ssl());
    EXPECT_EQ(peer->raw.p, pair.server.trusted->raw.p) << "the two should share their bytes";
    mbedtls_x509_crt_free(pair.server.trusted);
    EXPECT_EQ(peer_der(pair.server), cast().client->der());
    EXPECT_EQ(mbedtls_pk_check_pair(&peer->pk, cast().client->key, test_random, nullptr), 0);
}

TEST(Handshake, TrustListOutlivesItsSessions)
{
    Pair pair;
    ASSERT_TRUE(pair.pin().handshake());
    pair.reset();
    EXPECT_EQ(Bytes(pair.server.trusted->raw.p,
                    pair.server.trusted->raw.p + pair.server.trusted->raw.len),
              cast().client->der());
    expect_connects(pair);
}

TEST(Handshake, SessionOutlivesBytesThatTheTrustListBorrowed)
{
    Pair pair;
    Chain borrowing;
    Bytes der = cast().client->der();
    check(mbedtls_x509_crt_parse_der_nocopy(borrowing, der.data(), der.size()));
    mbedtls_ssl_conf_ca_chain(pair.pin().server.conf, borrowing, nullptr);
    ASSERT_TRUE(pair.handshake());
    mbedtls_x509_crt_free(borrowing);
    std::fill(der.begin(), der.end(), 0);
    EXPECT_EQ(peer_der(pair.server), cast().client->der());
}

TEST(Handshake, ClientListsOnlyTheHostThatItContacts)
{
    Pair pair;
    auto other = make_ake15("other.test");
    pair.client.trust(other);
    expect_connects(pair.pin());
    EXPECT_TRUE(contains(pair.client.sent[client_hello], cast().server->fingerprint()));
    EXPECT_FALSE(contains(pair.client.sent[client_hello], other->fingerprint()));
}

TEST(Handshake, ClientWithoutAHostNameListsNobody)
{
    Pair pair;
    check(mbedtls_ssl_set_hostname(pair.pin().client.ssl(), nullptr));
    expect_connects(pair);
    EXPECT_FALSE(contains(pair.client.sent[client_hello], cast().server->fingerprint()));
    EXPECT_EQ(pair.server.sent[certificate], list_of(cast().server->der()));
}

TEST(Handshake, ServerPrefersTheIdentityThatTheClientKnows)
{
    Pair pair;
    pair.server.own(make_ake15("server.test"));
    expect_connects(pair.pin());
    EXPECT_EQ(peer_der(pair.client), cast().server->der());
}

TEST(Handshake, ServerPassesOverAnIdentityThatIsOutOfDate)
{
    for (Validity validity : {Validity{-9, -1}, Validity{1, 9}}) {
        Pair pair;
        const auto lapsed = make_ake15("server.test", validity);
        pair.server.own(lapsed);
        pair.client.trust(lapsed);
        expect_connects(pair.pin());
    }
}

TEST(Handshake, SurvivesShortAndBlockedIo)
{
    auto server = signed_ake15("server.test"), client = signed_ake15("client.test");
    for (int round = 0; round < 6; round++) {
        Pair pair;
        pair.client.choppy = pair.server.choppy = true;
        expect_connects(round % 2 == 0 ? pair.pin() : pair.certify(server, client));
        EXPECT_GT(pair.server.writes, 20U);
    }
}

TEST(Handshake, AcceptsMessagesSplitOverRecords)
{
    Pair pair;
    pair.client.tamper_record = pair.server.tamper_record = [](Bytes &record) {
        if (record.size() > 1000) {
            Bytes header(&record[0], &record[3]);
            record = header + prefixed(2, {&record[5], &record[700]}) + header +
                     prefixed(2, {record.begin() + 700, record.end()});
        }
    };
    expect_connects(pair.pin());
}

} // namespace
} // namespace tls_test
