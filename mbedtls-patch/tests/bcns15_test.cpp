// The two BCNS15 suites.
#include "ake/bcns15.h"
#include "expect.h"
#include "mbedtls/ssl_ticket.h"

using namespace tls_test;

static bool flips_last_key_bit = false;

// The linker puts this in the way of the server's call.
extern "C" {
decltype(bcns15_finish) __real_bcns15_finish, __wrap_bcns15_finish;

ake15_status __wrap_bcns15_finish(uint8_t *key, bcns15_initiator *state, const uint8_t *reply,
                                  size_t reply_len)
{
    const ake15_status status = __real_bcns15_finish(key, state, reply, reply_len);
    key[BCNS15_KEY_BYTES - 1] ^= flips_last_key_bit ? 0x80 : 0;
    return status;
}
}

namespace
{

constexpr int rsa_suite = MBEDTLS_TLS_RLWE_RSA_WITH_AES_128_GCM_SHA256;
constexpr int ecdsa_suite = MBEDTLS_TLS_RLWE_ECDSA_WITH_AES_128_GCM_SHA256;
constexpr int server_key_exchange = MBEDTLS_SSL_HS_SERVER_KEY_EXCHANGE;
constexpr int client_key_exchange = MBEDTLS_SSL_HS_CLIENT_KEY_EXCHANGE;
constexpr int certificate_verify = MBEDTLS_SSL_HS_CERTIFICATE_VERIFY;

// RSA-3072 for "server.test", signed by the CA of cast().
IdentityPtr make_rsa()
{
    auto rsa = std::make_shared<Identity>();
    mbedtls_pk_context *key = rsa->key;
    check(mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_RSA)));
    check(mbedtls_rsa_gen_key(mbedtls_pk_rsa(*key), test_random, nullptr, 3072, 65537));

    Owned<mbedtls_x509write_cert, mbedtls_x509write_crt_init, mbedtls_x509write_crt_free> crt;
    Bytes serial = {2}, der(4096);
    mbedtls_x509write_crt_set_subject_key(crt, key);
    mbedtls_x509write_crt_set_issuer_key(crt, cast().ca->key);
    mbedtls_x509write_crt_set_md_alg(crt, MBEDTLS_MD_SHA256);
    check(mbedtls_x509write_crt_set_subject_name(crt, "CN=server.test"));
    check(mbedtls_x509write_crt_set_issuer_name(crt, "CN=Test CA"));
    check(mbedtls_x509write_crt_set_serial_raw(crt, serial.data(), serial.size()));
    check(mbedtls_x509write_crt_set_validity(crt, "20200101000000", "99991231235959"));
    const size_t len =
        check(mbedtls_x509write_crt_der(crt, der.data(), der.size(), test_random, nullptr));
    check(mbedtls_x509_crt_parse_der(rsa->crt, &der[der.size() - len], len));
    return rsa;
}

// One key serves both sides, because it is slow to make.
IdentityPtr rsa_identity()
{
    static const IdentityPtr made = make_rsa();
    return made;
}

void enable(Endpoint &end, const std::vector<int> &suites)
{
    end.limit_suites(suites);
    mbedtls_ssl_conf_max_tls_version(end.conf, MBEDTLS_SSL_VERSION_TLS1_2);
}

struct EcdsaPair : Pair {
    explicit EcdsaPair(int transport = MBEDTLS_SSL_TRANSPORT_STREAM) : Pair(transport)
    {
        certify(cast().ecdsa_server, cast().ecdsa_client);
    }
};

// Mutual. Both sides list both suites, and the server's key decides between them.
struct RlwePair : Pair {
    explicit RlwePair(int suite = ecdsa_suite)
    {
        const bool rsa = suite == rsa_suite;
        certify(rsa ? rsa_identity() : cast().ecdsa_server,
                rsa ? rsa_identity() : cast().ecdsa_client);
        enable(client, {rsa_suite, ecdsa_suite});
        enable(server, {rsa_suite, ecdsa_suite});
    }
};

// `refuser` sends the alert and the other side reads it.
void expect_alert(Pair &pair, Endpoint &refuser, const std::string &alert)
{
    Endpoint &other = &refuser == &pair.client ? pair.server : pair.client;
    ASSERT_FALSE(pair.handshake());
    EXPECT_EQ(aketls_alert_name(aketls_ssl_get_alert_sent(refuser.ssl())), alert);
    EXPECT_EQ(other.result, MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE);
}

void flip_last_bit(Bytes &body)
{
    body.back() ^= 1;
}

TEST(Bcns15, IsFoundByNameAndId)
{
    EXPECT_EQ(mbedtls_ssl_get_ciphersuite_id("TLS-RLWE-RSA-WITH-AES-128-GCM-SHA256"), 0xFF17);
    EXPECT_STREQ(mbedtls_ssl_get_ciphersuite_name(0xFF18),
                 "TLS-RLWE-ECDSA-WITH-AES-128-GCM-SHA256");
}

TEST(Bcns15, NeedsTheExtendedMasterSecret)
{
    RlwePair old_client, stripped;
    mbedtls_ssl_conf_extended_master_secret(old_client.client.conf,
                                            MBEDTLS_SSL_EXTENDED_MS_DISABLED);
    expect_alert(old_client, old_client.server, "handshake_failure");
    EXPECT_EQ(cause(old_client.server), "no_extended_master_secret");

    stripped.server.tamper[server_hello] = [](Bytes &hello) {
        set_extension(hello, server_hello, MBEDTLS_TLS_EXT_EXTENDED_MASTER_SECRET, std::nullopt);
    };
    expect_alert(stripped, stripped.client, "handshake_failure");
    EXPECT_EQ(cause(stripped.client), "no_extended_master_secret");
}

void expect_every_mode_connects(int suite)
{
    for (bool mutual : {false, true}) {
        for (bool choppy : {false, true}) {
            RlwePair pair(suite);
            pair.client.choppy = pair.server.choppy = choppy;
            if (!mutual) {
                mbedtls_ssl_conf_authmode(pair.server.conf, MBEDTLS_SSL_VERIFY_NONE);
            }
            ASSERT_NO_FATAL_FAILURE(expect_connects(pair, suite));
            EXPECT_EQ(pair.client.sent.count(certificate_verify), mutual ? 1U : 0U);
            EXPECT_EQ(mbedtls_ssl_get_peer_cert(pair.server.ssl()) != nullptr, mutual);
            EXPECT_EQ(pair.client.sent[client_key_exchange].size(), 4228U);
        }
    }
}

void expect_forgeries_fail(int suite)
{
    RlwePair bad_signature(suite), altered_b(suite), bad_client(suite);
    bad_signature.server.tamper[server_key_exchange] = flip_last_bit;
    altered_b.server.tamper[server_key_exchange] = [](Bytes &body) { body.at(4097) ^= 1; };
    for (Pair *pair : {&bad_signature, &altered_b}) {
        expect_alert(*pair, pair->client, "decrypt_error");
        EXPECT_EQ(pair->client.sent.count(client_key_exchange), 0U);
    }

    // Finished would fail too, but with another code.
    bad_client.client.tamper[certificate_verify] = flip_last_bit;
    EXPECT_FALSE(bad_client.handshake());
    EXPECT_EQ(bad_client.server.result,
              suite == rsa_suite ? MBEDTLS_ERR_RSA_VERIFY_FAILED : MBEDTLS_ERR_ECP_VERIFY_FAILED);
}

void expect_other_key_type_fails(int suite, int claimed_suite)
{
    RlwePair pair(suite);
    pair.server.tamper[server_hello] = [=](Bytes &hello) {
        hello.at(36 + hello.at(34)) = claimed_suite & 0xff;
    };
    expect_refusal(pair, pair.client, "bad_certificate", "bad_certificate");
}

TEST(Bcns15, ConnectsWithEcdsa)
{
    expect_every_mode_connects(ecdsa_suite);
}

TEST(Bcns15, RejectsEcdsaForgeries)
{
    expect_forgeries_fail(ecdsa_suite);
}

TEST(Bcns15, RejectsAnEcdsaKeyInTheRsaSuite)
{
    expect_other_key_type_fails(ecdsa_suite, rsa_suite);
}

TEST(Bcns15Slow, ConnectsWithRsa)
{
    expect_every_mode_connects(rsa_suite);
}

TEST(Bcns15Slow, RejectsRsaForgeries)
{
    expect_forgeries_fail(rsa_suite);
}

TEST(Bcns15Slow, RejectsAnRsaKeyInTheEcdsaSuite)
{
    expect_other_key_type_fails(rsa_suite, ecdsa_suite);
}

TEST(Bcns15, NeedsAServerKeyThatMaySign)
{
    Pair pair;
    pair.certify(
        make_signed("server.test", Algorithm::ecdsa, MBEDTLS_X509_KU_KEY_AGREEMENT, cast().ca),
        cast().ecdsa_client);
    enable(pair.client, {ecdsa_suite});
    enable(pair.server, {ecdsa_suite});
    expect_alert(pair, pair.server, "handshake_failure");
}

TEST(Bcns15, RejectsAWordEqualToQ)
{
    for (size_t word : {0, 1023}) {
        RlwePair offer, reply;
        offer.server.tamper[server_key_exchange] = reply.client.tamper[client_key_exchange] =
            [=](Bytes &body) { std::fill_n(&body.at(2 + 4 * word), 4, 0xff); };
        const std::string name = aketls_cause_name(AKETLS_CAUSE_COEFFICIENT);
        expect_refusal(offer, offer.client, name, "illegal_parameter");
        expect_refusal(reply, reply.server, name, "illegal_parameter");
    }
}

TEST(Bcns15, RejectsWrongLengths)
{
    const auto field = [](size_t len) { return prefixed(2, Bytes(len, 1)); };
    for (const Bytes &bad : {Bytes{}, Bytes{0x10, 0, 1}, field(0), field(4095), field(4097)}) {
        RlwePair pair;
        pair.server.tamper[server_key_exchange] = [&](Bytes &body) { body = bad; };
        expect_refusal(pair, pair.client, "wrong_length", "decode_error");
    }
    for (const Bytes &bad : {Bytes{}, field(4096), field(4224), field(4095) + field(128),
                             field(4097) + field(127), field(4096) + field(127),
                             field(4096) + field(129), field(4096) + field(128) + Bytes{0}}) {
        RlwePair pair;
        pair.client.tamper[client_key_exchange] = [&](Bytes &body) { body = bad; };
        expect_refusal(pair, pair.server, "wrong_length", "decode_error");
    }
}

TEST(Bcns15, TheMasterSecretDependsOnTheLastKeyBits)
{
    for (bool altered : {true, false}) {
        RlwePair pair;
        flips_last_key_bit = altered;
        Bytes masters[2];
        for (Endpoint *end : {&pair.client, &pair.server}) {
            mbedtls_ssl_set_export_keys_cb(
                end->ssl(),
                [](void *out, auto, const unsigned char *secret, size_t len, auto...) {
                    static_cast<Bytes *>(out)->assign(secret, secret + len);
                },
                &masters[end == &pair.server]);
        }
        EXPECT_EQ(pair.handshake(), !altered);
        EXPECT_EQ(masters[0] == masters[1], !altered);
    }
}

TEST(Bcns15, DefaultsNeitherOfferNorAcceptIt)
{
    EcdsaPair default_client, default_server, told_to_use_it;
    enable(default_client.server, {rsa_suite, ecdsa_suite});
    expect_alert(default_client, default_client.server, "handshake_failure");
    for (int id : offered_suites(default_client.client.sent[client_hello])) {
        EXPECT_TRUE(id != rsa_suite && id != ecdsa_suite);
    }

    enable(default_server.client, {rsa_suite, ecdsa_suite});
    expect_alert(default_server, default_server.server, "handshake_failure");

    enable(told_to_use_it.server, {classical_suite});
    told_to_use_it.server.tamper[server_hello] = [](Bytes &hello) {
        hello.at(35 + hello.at(34)) = ecdsa_suite >> 8;
        hello.at(36 + hello.at(34)) = ecdsa_suite & 0xff;
    };
    expect_alert(told_to_use_it, told_to_use_it.client, "illegal_parameter");
}

TEST(Bcns15, IsNeitherOfferedNorAcceptedOverDtls)
{
    EcdsaPair pair(MBEDTLS_SSL_TRANSPORT_DATAGRAM);
    enable(pair.client, {ecdsa_suite, classical_suite});
    enable(pair.server, {ecdsa_suite});
    mbedtls_ssl_conf_dtls_cookies(pair.server.conf, nullptr, nullptr, nullptr);
    ASSERT_EQ(mbedtls_ssl_handshake(pair.client.ssl()), MBEDTLS_ERR_SSL_WANT_READ);

    // The list holds only the classical suite and the renegotiation signal.
    pair.server.inbox = replaced(pair.server.inbox, "0004c02c00ff", "0004ff1800ff");
    EXPECT_EQ(mbedtls_ssl_handshake(pair.server.ssl()), MBEDTLS_ERR_SSL_HANDSHAKE_FAILURE);
}

TEST(Bcns15, ATicketResumesOnlyUnderItsOwnSuite)
{
    Owned<mbedtls_ssl_ticket_context, mbedtls_ssl_ticket_init, mbedtls_ssl_ticket_free> tickets;
    check(mbedtls_ssl_ticket_setup(tickets, test_random, nullptr, MBEDTLS_CIPHER_AES_256_GCM, 600));

    for (int first : {ecdsa_suite, classical_suite}) {
        for (int second : {ecdsa_suite, classical_suite}) {
            EcdsaPair before, after;
            for (Pair *pair : {&before, &after}) {
                enable(pair->client, {ecdsa_suite, classical_suite});
                enable(pair->server, {pair == &before ? first : second});
                mbedtls_ssl_conf_session_tickets_cb(pair->server.conf, mbedtls_ssl_ticket_write,
                                                    mbedtls_ssl_ticket_parse, tickets);
            }
            expect_connects(before, first);
            Session session;
            check(mbedtls_ssl_get_session(before.client.ssl(), session));
            check(mbedtls_ssl_set_session(after.client.ssl(), session));
            expect_connects(after, second);
            EXPECT_EQ(after.server.sent.count(server_key_exchange), first == second ? 0U : 1U);
        }
    }
}

} // namespace
