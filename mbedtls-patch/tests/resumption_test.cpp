// Session IDs, tickets and renegotiation.
#include "expect.h"
#include "mbedtls/ssl_cache.h"
#include "mbedtls/ssl_ticket.h"
#include "support/trust.h"

namespace tls_test
{
namespace
{

constexpr int ticket_extension = MBEDTLS_TLS_EXT_SESSION_TICKET;

bool was_resumed(Pair &pair)
{
    return pair.server.sent.count(certificate) == 0;
}

class Resumption : public testing::Test
{
protected:
    Pair &with_cache(Pair &pair)
    {
        mbedtls_ssl_conf_session_cache(pair.server.conf, cache, mbedtls_ssl_cache_get,
                                       mbedtls_ssl_cache_set);
        return pair;
    }

    // Both sides have classical identities, and the server issues tickets.
    Pair &with_tickets(Pair &pair)
    {
        mbedtls_ssl_conf_session_tickets_cb(pair.server.conf, mbedtls_ssl_ticket_write,
                                            mbedtls_ssl_ticket_parse, tickets);
        return pair.certify(cast().ecdsa_server, cast().ecdsa_client);
    }

    Pair &classical(Pair &pair)
    {
        mbedtls_ssl_conf_max_tls_version(pair.client.conf, MBEDTLS_SSL_VERSION_TLS1_2);
        pair.server.limit_suites({classical_suite});
        return with_tickets(pair);
    }

    void connect_and_save(Pair &pair, int suite)
    {
        expect_connects(pair, suite);
        check(mbedtls_ssl_get_session(pair.client.ssl(), session));
    }

    Pair &resuming(Pair &pair)
    {
        check(mbedtls_ssl_set_session(pair.client.ssl(), session));
        return pair;
    }

    void SetUp() override
    {
        check(mbedtls_ssl_ticket_setup(tickets, test_random, nullptr, MBEDTLS_CIPHER_AES_256_GCM,
                                       3600));
    }

    Owned<mbedtls_ssl_cache_context, mbedtls_ssl_cache_init, mbedtls_ssl_cache_free> cache;
    Owned<mbedtls_ssl_ticket_context, mbedtls_ssl_ticket_init, mbedtls_ssl_ticket_free> tickets;
    Session session;
};

TEST_F(Resumption, BySessionIdKeepsBothIdentities)
{
    Pair first, second;
    connect_and_save(with_cache(first.pin()), ake15_suite);
    expect_connects(resuming(with_cache(second.pin())));
    EXPECT_TRUE(was_resumed(second));
    EXPECT_LT(second.total_bytes(), 500U);
    for (auto [end, peer] :
         {std::pair(&second.client, cast().server), std::pair(&second.server, cast().client)}) {
        Bytes fingerprint(AKETLS_FINGERPRINT_SIZE);
        aketls_crt_get_fingerprint(mbedtls_ssl_get_peer_cert(end->ssl()), fingerprint.data());
        EXPECT_EQ(fingerprint, peer->fingerprint());
    }
}

TEST_F(Resumption, IsOnlyForTheSameClient)
{
    Pair first, second;
    connect_and_save(with_cache(first.pin()), ake15_suite);
    // The session's owner stays trusted, so nothing but the change of client stands in the way.
    second.server.trust(cast().client);
    expect_connects(resuming(with_cache(second.pin(cast().server, make_ake15("other.test")))));
    EXPECT_FALSE(was_resumed(second));
}

TEST_F(Resumption, IsRefusedToAClientThatIsNoLongerTrusted)
{
    Pair first, second;
    connect_and_save(with_cache(first.pin()), ake15_suite);
    second.server.own(cast().server);
    second.server.trust(make_ake15("other.test"));
    second.client.own(cast().client);
    second.client.trust(cast().server);
    expect_refusal(resuming(with_cache(second)), second.server, "unknown_peer", "unknown_ca");
}

TEST_F(Resumption, AsksTheVerificationCallbackOnBothSides)
{
    Pair first;
    connect_and_save(with_cache(first.pin()), ake15_suite);
    const auto expire = [](void *, mbedtls_x509_crt *, int, uint32_t *flags) {
        *flags |= MBEDTLS_X509_BADCERT_EXPIRED;
        return 0;
    };
    for (Endpoint Pair::*side : {&Pair::client, &Pair::server}) {
        Pair second;
        mbedtls_ssl_conf_verify((second.*side).conf, expire, nullptr);
        expect_refusal(resuming(with_cache(second.pin())), second.*side, "expired",
                       "certificate_expired");
    }
}

TEST_F(Resumption, IsNotOfferedToAHostOfAnotherName)
{
    Pair first, second;
    connect_and_save(with_cache(first.pin()), ake15_suite);
    second.client.hostname = "other.test";
    expect_refusal(resuming(with_cache(second.pin())), second.client, "wrong_name",
                   "bad_certificate");
}

TEST_F(Resumption, NeedsTheNamesThatAFullHandshakeNeeds)
{
    Pair first, nameless, choosy;
    connect_and_save(with_cache(first.pin()), ake15_suite);
    nameless.client.hostname.reset();
    expect_refusal(resuming(with_cache(nameless.pin())), nameless.client, "not_verifying",
                   "internal_error");
    choosy.server.hostname = "other.test";
    expect_refusal(resuming(with_cache(choosy.pin())), choosy.server, "wrong_name",
                   "bad_certificate");
}

TEST_F(Resumption, IsRefusedWithAnExpiredPeer)
{
    const auto server = make_ake15("server.test", {-9, -1});
    const auto client = make_ake15("client.test", {-9, -1});
    const auto overlook = [](void *, mbedtls_x509_crt *, int, uint32_t *flags) {
        *flags &= ~uint32_t{MBEDTLS_X509_BADCERT_EXPIRED};
        return 0;
    };
    const auto lenient = [&](Pair &pair) -> Pair & {
        mbedtls_ssl_conf_verify(pair.client.conf, overlook, nullptr);
        mbedtls_ssl_conf_verify(pair.server.conf, overlook, nullptr);
        return with_cache(pair.pin(server, client));
    };
    Pair first;
    connect_and_save(lenient(first), ake15_suite);
    for (Endpoint Pair::*side : {&Pair::client, &Pair::server}) {
        Pair second;
        mbedtls_ssl_conf_verify((lenient(second).*side).conf, nullptr, nullptr);
        expect_refusal(resuming(second), second.*side, "expired", "certificate_expired");
    }
}

TEST_F(Resumption, ObeysAPolicyAndACrlThatCameLater)
{
    Authority ca("CA");
    const auto server = ca.issue("server.test"), client = ca.issue();
    Policy denying, allowing;
    Crl crls;
    for (const auto &identity : {server, client}) {
        denying.deny(identity);
        ca.revoke(crls, identity);
    }
    check(aketls_policy_allow_name(allowing, "other.test"));

    Pair first, control;
    connect_and_save(with_cache(first.pin(server, client)), ake15_suite);
    for (Endpoint Pair::*side : {&Pair::client, &Pair::server}) {
        Pair denied, unlisted, revoked;
        for (Pair *pair : {&denied, &unlisted, &revoked}) {
            with_cache(pair->pin(server, client));
        }
        aketls_ssl_conf_policy((denied.*side).conf, denying);
        aketls_ssl_conf_policy((unlisted.*side).conf, allowing);
        mbedtls_ssl_conf_ca_chain((revoked.*side).conf, (revoked.*side).trusted, crls);
        expect_refusal(resuming(denied), denied.*side, "revoked", "certificate_revoked");
        expect_refusal(resuming(unlisted), unlisted.*side, "name_not_allowed", "access_denied");
        expect_refusal(resuming(revoked), revoked.*side, "revoked", "certificate_revoked");
    }
    expect_connects(resuming(with_cache(control.pin(server, client))));
    EXPECT_TRUE(was_resumed(control));
}

// ake2048 and the weak sets share a suite, which is all that Mbed TLS compares.
TEST_F(Resumption, ASessionOfAWeakSetDoesNotResumeUnderAnother)
{
    const auto server = unsigned_of("paper-1", "server.test");
    const auto client = unsigned_of("paper-1", "client.test");
    Pair first, second, third;
    connect_and_save(with_cache(allow_weak_sets(first.pin(server, client))), ake15_suite);

    second.pin().client.trust(server);
    expect_connects(resuming(second));
    EXPECT_EQ(second.client.sent[client_hello].at(34), 0); // no session ID

    // The client offers its weak session and certificate, but names ake2048.
    third.pin(server, client).server.own(cast().server);
    aketls_ssl_conf_weak_sets(third.client.conf, AKETLS_WEAK_SETS_ALLOWED);
    third.client.tamper[client_hello] = [](Bytes &hello) {
        Bytes offer = get_extension(hello, client_hello, ake15_extension).value_or(Bytes{});
        offer.at(1) = 1;
        set_extension(hello, client_hello, ake15_extension, offer);
    };
    EXPECT_FALSE(resuming(with_cache(third)).handshake());
    EXPECT_EQ(third.server.sent.count(server_hello), 1U);
    EXPECT_FALSE(was_resumed(third));
}

TEST_F(Resumption, NeedsTheExtendedMasterSecret)
{
    Pair first, second;
    connect_and_save(with_cache(first.pin()), ake15_suite);
    second.server.tamper[server_hello] = [](Bytes &hello) {
        set_extension(hello, server_hello, MBEDTLS_TLS_EXT_EXTENDED_MASTER_SECRET, std::nullopt);
    };
    EXPECT_FALSE(resuming(with_cache(second.pin())).handshake());
    EXPECT_EQ(cause(second.client), "no_extended_master_secret");
}

TEST_F(Resumption, ClassicalTicketsStillWork)
{
    Pair first, second;
    connect_and_save(classical(first), classical_suite);
    expect_connects(resuming(classical(second)), classical_suite);
    EXPECT_TRUE(was_resumed(second));
}

TEST_F(Resumption, AClassicalTicketDoesNotResumeAsAke15NorIsOneIssued)
{
    Pair first, second;
    connect_and_save(classical(first), classical_suite);
    aketls_ssl_conf_classical_fallback(second.client.conf, AKETLS_FALLBACK_ENABLED);
    expect_connects(resuming(with_tickets(second.pin())));
    EXPECT_NE(get_extension(second.client.sent[client_hello], client_hello, ticket_extension),
              Bytes{});
    EXPECT_FALSE(was_resumed(second));

    Session next;
    check(mbedtls_ssl_get_session(second.client.ssl(), next));
    EXPECT_EQ(next->MBEDTLS_PRIVATE(ticket_len), 0U);
}

TEST_F(Resumption, NoTicketIsIssuedEvenIfAskedFor)
{
    Pair pair;
    aketls_ssl_conf_classical_fallback(pair.client.conf, AKETLS_FALLBACK_ENABLED);
    expect_connects(with_tickets(pair.pin()));
    EXPECT_EQ(get_extension(pair.client.sent[client_hello], client_hello, ticket_extension),
              Bytes{});
    EXPECT_EQ(pair.server.sent.count(MBEDTLS_SSL_HS_NEW_SESSION_TICKET), 0U);
}

TEST_F(Resumption, ATicketThatNamesAke15ResumesNothing)
{
    Pair first, second;
    connect_and_save(classical(first), classical_suite);
    auto relabel = [](void *context, mbedtls_ssl_session *parsed, unsigned char *buf, size_t len) {
        int ret = mbedtls_ssl_ticket_parse(context, parsed, buf, len);
        parsed->MBEDTLS_PRIVATE(ciphersuite) = ake15_suite;
        return ret;
    };
    mbedtls_ssl_conf_session_tickets_cb(classical(second).server.conf, mbedtls_ssl_ticket_write,
                                        relabel, tickets);
    expect_connects(resuming(second), classical_suite);
    EXPECT_FALSE(was_resumed(second));
}

TEST_F(Resumption, AClientDropsAClassicalSession)
{
    Pair first, second;
    connect_and_save(with_cache(classical(first)), classical_suite);
    expect_connects(resuming(with_tickets(second.pin())));
    EXPECT_EQ(second.client.sent[client_hello].at(34), 0); // no session ID
}

TEST_F(Resumption, AClientRefusesThePromiseOfATicket)
{
    Pair pair;
    pair.pin().server.tamper[server_hello] = [](Bytes &hello) {
        set_extension(hello, server_hello, ticket_extension, Bytes{});
    };
    expect_refusal(pair, pair.client, "bad_message", "unsupported_extension");
}

Pair &renegotiable(Pair &pair)
{
    mbedtls_ssl_conf_renegotiation(pair.client.conf, MBEDTLS_SSL_RENEGOTIATION_ENABLED);
    mbedtls_ssl_conf_renegotiation(pair.server.conf, MBEDTLS_SSL_RENEGOTIATION_ENABLED);
    return pair.certify(cast().ecdsa_server, cast().ecdsa_client);
}

TEST(Renegotiation, DoesNotLeadIntoAke15)
{
    Pair pair;
    aketls_ssl_conf_classical_fallback(pair.client.conf, AKETLS_FALLBACK_ENABLED);
    renegotiable(pair.pin()).server.limit_suites({classical_suite});
    expect_connects(pair, classical_suite);

    pair.server.limit_suites({ake15_suite, classical_suite});
    size_t flights = pair.flights.size();
    int ret = MBEDTLS_ERR_SSL_WANT_READ;
    for (int round = 0; round < 3; round++) {
        unsigned char byte;
        ret = mbedtls_ssl_renegotiate(pair.client.ssl());
        EXPECT_EQ(mbedtls_ssl_read(pair.server.ssl(), &byte, 1), MBEDTLS_ERR_SSL_WANT_READ);
    }
    EXPECT_EQ(ret, 0);
    EXPECT_EQ(pair.flights.size(), flights + 4);
    expect_connects(pair, classical_suite);
}

} // namespace
} // namespace tls_test
