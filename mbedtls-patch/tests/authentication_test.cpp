// Peers that must be refused, and the verification modes.
#include "expect.h"

namespace tls_test
{
namespace
{

TEST(Authentication, RefusesAnUnknownClient)
{
    Pair pair;
    pair.server.own(cast().server);
    pair.server.trust(cast().client);
    pair.client.own(make_ake15("client.test"));
    pair.client.trust(cast().server);
    expect_refusal(pair, pair.server, "unknown_peer", "unknown_ca");
    EXPECT_EQ(describe(pair.client),
              "the peer does not trust our certificate (received alert unknown_ca)");
    EXPECT_EQ(describe(pair.server), "unknown peer: its certificate is neither pinned nor signed "
                                     "by a trusted CA (sent alert unknown_ca)");
}

TEST(Authentication, RefusesAnUnknownServer)
{
    Pair pair;
    pair.server.own(make_ake15("server.test"));
    pair.server.trust(cast().client);
    pair.client.own(cast().client);
    pair.client.trust(cast().server);
    expect_refusal(pair, pair.client, "unknown_peer", "unknown_ca");
}

TEST(Authentication, RefusesAPinWithOneByteChanged)
{
    // A byte of the serial number and a low byte of the first coefficient.
    for (size_t offset : {15, 154}) {
        Bytes pin = cast().server->der();
        pin[offset] ^= 2;
        Pair pair;
        pair.server.own(cast().server);
        pair.server.trust(cast().client);
        pair.client.own(cast().client);
        pair.client.trust(pin);
        expect_refusal(pair, pair.client, "unknown_peer", "unknown_ca");
    }
}

TEST(Authentication, RefusesTheWrongName)
{
    Pair pair;
    pair.pin().client.hostname = "other.test";
    expect_refusal(pair, pair.client, "wrong_name", "bad_certificate");
}

TEST(Authentication, ChecksTheDatesOfACertificateSentAsAHash)
{
    Pair expired;
    expired.pin(cast().server, make_ake15("client.test", {-9, -1}));
    expect_refusal(expired, expired.server, "expired", "certificate_expired");
    EXPECT_LT(expired.client.sent[certificate].size(), 100U);

    Pair future;
    future.pin(make_ake15("server.test", {1, 9}));
    expect_refusal(future, future.client, "not_yet_valid", "certificate_unknown");
}

TEST(Authentication, AServerWithoutItsPrivateKeyProvesNothing)
{
    Pair pair;
    pair.server.own(cast().server, make_ake15("thief.test"));
    expect_refusal(pair.pin(), pair.server, "own_key_mismatch", "bad_record_mac", "key_not_proven");
}

TEST(Authentication, AClientWithoutItsPrivateKeyProvesNothing)
{
    Pair pair;
    pair.client.own(cast().client, make_ake15("thief.test"));
    expect_refusal(pair.pin(), pair.server, "key_not_proven", "bad_record_mac", "own_key_mismatch");
}

TEST(Authentication, AClientRefusesAServerFinishedThatDoesNotDecrypt)
{
    Pair pair;
    pair.pin().server.tamper_record = [&](Bytes &record) {
        const auto &types = pair.server.record_types;
        if (types.size() > 1 && types[types.size() - 2] == MBEDTLS_SSL_MSG_CHANGE_CIPHER_SPEC) {
            record.back() ^= 1;
        }
    };
    EXPECT_FALSE(pair.handshake());
    EXPECT_EQ(cause(pair.client), "key_not_proven");
    EXPECT_EQ(aketls_ssl_get_alert_sent(pair.client.ssl()), MBEDTLS_SSL_ALERT_MSG_BAD_RECORD_MAC);
    unsigned char byte = 0;
    EXPECT_EQ(mbedtls_ssl_write(pair.client.ssl(), &byte, 1), MBEDTLS_ERR_SSL_INVALID_MAC);
    EXPECT_EQ(mbedtls_ssl_read(pair.server.ssl(), &byte, 1), MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE);
}

TEST(Authentication, APublicKeyIsNoPrivateKey)
{
    Pair pair;
    check(mbedtls_ssl_conf_own_cert(pair.client.conf, cast().client->crt, &cast().client->crt->pk));
    expect_no_hello(pair.pin(), "own_key_mismatch");
}

TEST(Authentication, RefusesAnEmptyClientCertificateInEitherMode)
{
    for (int mode : {MBEDTLS_SSL_VERIFY_REQUIRED, MBEDTLS_SSL_VERIFY_OPTIONAL}) {
        Pair pair;
        mbedtls_ssl_conf_authmode(pair.pin().server.conf, mode);
        pair.client.tamper[certificate] = [](Bytes &body) { body = {0, 0, 0}; };
        expect_refusal(pair, pair.server, "no_client_certificate", "certificate_required");
    }
}

TEST(Authentication, RefusesAClientThatHasNoCertificate)
{
    for (auto version : {MBEDTLS_SSL_VERSION_TLS1_2, MBEDTLS_SSL_VERSION_TLS1_3}) {
        Pair pair;
        pair.server.own(cast().server);
        pair.server.trust(cast().client);
        pair.client.trust(cast().server);
        mbedtls_ssl_conf_max_tls_version(pair.client.conf, version);
        expect_refusal(pair, pair.server, "no_common_suite", "handshake_failure",
                       "no_common_suite");
    }
}

TEST(Authentication, RefusesATrustedClientOtherThanTheOneAnnounced)
{
    auto other = make_ake15("other.test");
    Pair pair;
    pair.pin().server.trust(other);
    pair.client.tamper[certificate] = [&](Bytes &body) {
        body = prefixed(3, prefixed(3, other->fingerprint()));
    };
    expect_refusal(pair, pair.server, "wrong_certificate", "illegal_parameter");
}

TEST(Authentication, AServerCannotProbeTheClientsOtherPins)
{
    auto pinned = make_ake15("pinned.test"), stranger = make_ake15("stranger.test");
    for (const auto &probe : {pinned, stranger}) {
        Pair pair;
        pair.pin().client.trust(pinned);
        pair.server.tamper[certificate] = [&](Bytes &body) {
            body = prefixed(3, prefixed(3, probe->fingerprint()));
        };
        expect_refusal(pair, pair.client, "wrong_certificate", "illegal_parameter");
    }
}

TEST(Authentication, RefusesALeafThatIsNotAke15)
{
    Pair pair;
    pair.certify(signed_ake15("server.test"), cast().client);
    pair.server.tamper[certificate] = [](Bytes &body) {
        body = prefixed(3, prefixed(3, cast().ecdsa_server->der()));
    };
    expect_refusal(pair, pair.client, "bad_certificate", "bad_certificate");
}

TEST(Authentication, RefusesItsOwnKey)
{
    Pair pair;
    pair.pin(cast().server, cast().server);
    expect_refusal(pair, pair.client, "same_key", "illegal_parameter");
}

TEST(Authentication, NeedsKeyAgreementInBothRoles)
{
    constexpr unsigned signing = MBEDTLS_X509_KU_DIGITAL_SIGNATURE;
    Pair client;
    client.certify(signed_ake15("server.test"), signed_ake15("client.test", signing));
    expect_refusal(client, client.server, "key_usage", "unsupported_certificate");

    auto unfit = signed_ake15("server.test", signing);
    Pair own;
    own.certify(unfit, signed_ake15("client.test"));
    expect_refusal(own, own.server, "key_usage", "handshake_failure", "no_common_suite");

    Pair server;
    server.certify(signed_ake15("server.test"), cast().client);
    server.server.tamper[certificate] = [&](Bytes &body) {
        body = prefixed(3, prefixed(3, unfit->der()));
    };
    expect_refusal(server, server.client, "key_usage", "unsupported_certificate");
}

TEST(Authentication, TheVerificationCallbackSeesAndMayDenyAPinnedPeer)
{
    auto by_flag = [](void *, mbedtls_x509_crt *crt, int, uint32_t *flags) {
        EXPECT_EQ(crt->raw.len, cast().client->crt->raw.len);
        *flags |= MBEDTLS_X509_BADCERT_OTHER;
        return 0;
    };
    auto by_error = [](void *, mbedtls_x509_crt *, int, uint32_t *) {
        return MBEDTLS_ERR_X509_FATAL_ERROR;
    };
    for (auto callback : {+by_flag, +by_error}) {
        Pair pair;
        mbedtls_ssl_conf_verify(pair.pin().server.conf, callback, nullptr);
        expect_refusal(pair, pair.server, "denied", "access_denied");
    }
}

TEST(VerifyMode, NoneMakesTheSuiteUnusable)
{
    Pair server;
    mbedtls_ssl_conf_authmode(server.pin().server.conf, MBEDTLS_SSL_VERIFY_NONE);
    expect_refusal(server, server.server, "not_verifying", "handshake_failure", "no_common_suite");

    Pair client;
    mbedtls_ssl_conf_authmode(client.pin().client.conf, MBEDTLS_SSL_VERIFY_NONE);
    expect_no_hello(client, "not_verifying");
}

TEST(VerifyMode, OptionalLeavesTheVerdictToTheProgram)
{
    Pair pair;
    pair.certify(cast().server, cast().client);
    mbedtls_ssl_conf_authmode(pair.client.conf, MBEDTLS_SSL_VERIFY_OPTIONAL);
    mbedtls_ssl_conf_authmode(pair.server.conf, MBEDTLS_SSL_VERIFY_OPTIONAL);
    expect_connects(pair);
    EXPECT_EQ(mbedtls_ssl_get_verify_result(pair.client.ssl()), MBEDTLS_X509_BADCERT_NOT_TRUSTED);
    EXPECT_EQ(mbedtls_ssl_get_verify_result(pair.server.ssl()), MBEDTLS_X509_BADCERT_NOT_TRUSTED);
}

TEST(VerifyMode, RequiredNeedsAHostNameAndATrustList)
{
    Pair nameless;
    nameless.pin().client.hostname.reset();
    expect_refusal(nameless, nameless.client, "not_verifying", "internal_error");

    Pair listless;
    mbedtls_ssl_conf_ca_chain(listless.pin().client.conf, nullptr, nullptr);
    expect_refusal(listless, listless.client, "not_verifying", "unknown_ca");
}

int choose_for_handshake(mbedtls_ssl_context *ssl)
{
    mbedtls_ssl_set_hs_authmode(ssl, MBEDTLS_SSL_VERIFY_REQUIRED);
    mbedtls_ssl_set_hs_ca_chain(ssl, cast().client->crt, nullptr);
    return mbedtls_ssl_set_hs_own_cert(ssl, cast().server->crt, cast().server->key);
}

TEST(VerifyMode, CallbacksOverrideModeKeysAndTrust)
{
    for (bool by_sni : {false, true}) {
        Pair pair;
        pair.certify(cast().ecdsa_server, cast().client).client.trust(cast().server);
        mbedtls_ssl_conf_authmode(pair.server.conf, MBEDTLS_SSL_VERIFY_NONE);
        if (by_sni) {
            auto callback = [](void *, mbedtls_ssl_context *ssl, const unsigned char *, size_t) {
                return choose_for_handshake(ssl);
            };
            mbedtls_ssl_conf_sni(pair.server.conf, callback, nullptr);
        } else {
            mbedtls_ssl_conf_cert_cb(pair.server.conf, choose_for_handshake);
        }
        expect_connects(pair);
        EXPECT_LT(pair.total_bytes(), 27000U);
    }
}

TEST(VerifyMode, ACallbackThatTurnsVerificationOffLosesTheSuite)
{
    Pair pair;
    mbedtls_ssl_conf_cert_cb(pair.pin().server.conf, [](mbedtls_ssl_context *ssl) {
        mbedtls_ssl_set_hs_authmode(ssl, MBEDTLS_SSL_VERIFY_NONE);
        return 0;
    });
    expect_refusal(pair, pair.server, "not_verifying", "handshake_failure", "no_common_suite");
}

} // namespace
} // namespace tls_test
