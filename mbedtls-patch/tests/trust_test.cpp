// aketls/trust.h, and how pins, CAs and CRLs combine with it.
#include <thread>

#include "expect.h"
#include "mbedtls/asn1write.h"
#include "support/trust.h"

namespace tls_test
{
namespace
{

using Text = std::string;

// The server's settings. They may change between handshakes.
class Trust : public testing::Test
{
protected:
    Pair &prepare(Pair &pair, const IdentityPtr &client)
    {
        pair.server.own(cast().server);
        pair.client.own(client);
        pair.client.trust(cast().server);
        mbedtls_x509_crt *head = listed;
        mbedtls_ssl_conf_ca_chain(pair.server.conf, head->version != 0 ? head : nullptr, crls);
        aketls_ssl_conf_policy(pair.server.conf, policy);
        return pair;
    }

    // "none" if the server accepts the client, and otherwise its cause.
    Text refusal_of(const IdentityPtr &client)
    {
        Pair pair;
        const bool has_connected = prepare(pair, client).handshake();
        EXPECT_EQ(has_connected, cause(pair.server) == "none");
        return cause(pair.server);
    }

    void list(const IdentityPtr &identity) { append(listed, identity); }

    Chain listed;
    Crl crls;
    Policy policy;
};

IdentityPtr with_certificate(const IdentityPtr &holder, const Bytes &der)
{
    IdentityPtr identity = from_key_der("unused.test", key_der(*holder));
    mbedtls_x509_crt_free(identity->crt);
    check(mbedtls_x509_crt_parse_der(identity->crt, der.data(), der.size()));
    return identity;
}

TEST_F(Trust, PinsFingerprintsAndCasMix)
{
    Authority ca("CA"), other("Other");
    const auto by_fingerprint = make_ake15("a.test"), pinned = other.issue();
    list(cast().client);
    list(ca.identity);
    list(pinned);
    policy.trust(by_fingerprint);
    for (const auto &client : {cast().client, by_fingerprint, pinned, ca.issue()}) {
        EXPECT_EQ(refusal_of(client), "none");
    }
    EXPECT_EQ(refusal_of(make_ake15("a.test")), "unknown_peer");
    EXPECT_EQ(refusal_of(other.issue_with_chain()), "unknown_peer");
}

TEST_F(Trust, APeerCanBeVerifiedOutsideAHandshake)
{
    list(cast().client);
    Pair pair;
    prepare(pair, cast().client);
    mbedtls_x509_crt *client = cast().client->crt, *server = cast().server->crt;
    uint32_t flags = 1;
    EXPECT_EQ(aketls_verify_peer(&flags, pair.server.conf, client, nullptr), 0);
    EXPECT_EQ(flags, 0U);
    EXPECT_EQ(aketls_verify_peer(&flags, pair.server.conf, server, nullptr),
              MBEDTLS_ERR_X509_CERT_VERIFY_FAILED);
    EXPECT_EQ(aketls_verify_peer(&flags, pair.server.conf, cast().ecdsa_client->crt, nullptr),
              MBEDTLS_ERR_SSL_BAD_INPUT_DATA);

    EXPECT_EQ(aketls_verify_peer(&flags, pair.client.conf, server, nullptr),
              MBEDTLS_ERR_SSL_BAD_INPUT_DATA);
    EXPECT_EQ(aketls_verify_peer(&flags, pair.client.conf, server, "other.test"),
              MBEDTLS_ERR_X509_CERT_VERIFY_FAILED);
    EXPECT_EQ(flags, uint32_t{MBEDTLS_X509_BADCERT_CN_MISMATCH});

    Policy stricter;
    stricter.deny(cast().client);
    aketls_ssl_conf_policy(pair.server.conf, stricter);
    EXPECT_EQ(aketls_verify_peer(&flags, pair.server.conf, client, nullptr),
              MBEDTLS_ERR_X509_CERT_VERIFY_FAILED);
    EXPECT_EQ(flags, uint32_t{MBEDTLS_X509_BADCERT_REVOKED});
}

TEST_F(Trust, AWeakPeerIsAcceptedOutsideAHandshakeOnlyWithTheOptIn)
{
    const auto weak = unsigned_of("paper-1", "a.test");
    policy.trust(weak);
    Pair pair;
    aketls_ssl_conf_policy(pair.server.conf, policy);
    uint32_t flags = 0;

    EXPECT_EQ(aketls_verify_peer(&flags, pair.server.conf, weak->crt, nullptr),
              MBEDTLS_ERR_X509_CERT_VERIFY_FAILED);
    EXPECT_EQ(flags, uint32_t{MBEDTLS_X509_BADCERT_BAD_KEY});
    aketls_ssl_conf_weak_sets(pair.server.conf, AKETLS_WEAK_SETS_ALLOWED);
    EXPECT_EQ(aketls_verify_peer(&flags, pair.server.conf, weak->crt, nullptr), 0);
}

TEST_F(Trust, AFingerprintAloneSufficesOnBothSidesWithEachHash)
{
    for (const char *set : {"ake2048", "ake4096"}) {
        const auto server = unsigned_of(set, "server.test"), client = unsigned_of(set, "a.test");
        policy.trust(server);
        policy.trust(client);
        Pair pair;
        pair.server.own(server);
        pair.client.own(client);
        aketls_ssl_conf_policy(pair.server.conf, policy);
        aketls_ssl_conf_policy(pair.client.conf, policy);
        expect_connects(pair, suite_of(set));
    }
}

TEST_F(Trust, AnEmptyPolicyTrustsNobody)
{
    EXPECT_EQ(refusal_of(cast().client), "not_verifying");
}

TEST_F(Trust, AFingerprintTrustsNoCaNoClassicalLeafAndNoExpiredLeaf)
{
    Authority ca("CA");
    const auto expired = make_ake15("a.test", {-9, -1});
    for (const auto &identity : {ca.identity, expired, cast().ecdsa_client}) {
        policy.trust(identity);
    }
    EXPECT_EQ(refusal_of(ca.issue_with_chain()), "unknown_peer");
    EXPECT_EQ(refusal_of(expired), "expired");

    Pair pair;
    prepare(pair, cast().ecdsa_client).server.own(cast().ecdsa_server);
    pair.client.trust(cast().ca);
    mbedtls_ssl_conf_max_tls_version(pair.client.conf, MBEDTLS_SSL_VERSION_TLS1_2);
    EXPECT_FALSE(pair.handshake());
    EXPECT_EQ(cause(pair.server), "unknown_peer");
}

TEST_F(Trust, DenialOutranksEveryKindOfTrustAndTheCallback)
{
    Authority ca("CA");
    const auto by_fingerprint = make_ake15("a.test");
    list(ca.identity);
    list(cast().client);
    policy.trust(by_fingerprint);
    for (const auto &client : {cast().client, by_fingerprint, ca.issue()}) {
        EXPECT_EQ(refusal_of(client), "none");
        policy.deny(client);
        Pair pair;
        const auto forgive = [](void *, mbedtls_x509_crt *, int, uint32_t *flags) {
            *flags = 0;
            return 0;
        };
        mbedtls_ssl_conf_verify(prepare(pair, client).server.conf, forgive, nullptr);
        expect_refusal(pair, pair.server, "revoked", "certificate_revoked");
        EXPECT_EQ(pair.client.sent[certificate].size() < 100, client == cast().client);
    }
}

TEST_F(Trust, DenyingAnIssuerRefusesThoseBeneathIt)
{
    Authority root("Root"), branch("Branch", &root);
    const auto near = root.issue(), far = branch.issue_with_chain();
    list(root.identity);
    EXPECT_EQ(refusal_of(far), "none");
    policy.deny(branch.identity);
    EXPECT_EQ(refusal_of(far), "revoked");
    EXPECT_EQ(refusal_of(near), "none");
    policy.deny(root.identity);
    EXPECT_EQ(refusal_of(near), "revoked");
}

TEST_F(Trust, APolicyAppliesToClassicalSuites)
{
    list(cast().ca);
    for (const char *expected : {"none", "revoked"}) {
        for (auto version : {MBEDTLS_SSL_VERSION_TLS1_2, MBEDTLS_SSL_VERSION_TLS1_3}) {
            Pair pair;
            pair.certify(cast().ecdsa_server, cast().ecdsa_client);
            aketls_ssl_conf_policy(pair.server.conf, policy);
            mbedtls_ssl_conf_max_tls_version(pair.client.conf, version);
            EXPECT_EQ(pair.handshake(), expected == Text("none"));
            EXPECT_EQ(cause(pair.server), expected);
        }
        policy.deny(cast().ecdsa_client);
    }
}

// The same certificate with the signature (r, -s), which verifies as well.
Bytes with_negated_signature(const IdentityPtr &leaf, const IdentityPtr &issuer)
{
    const mbedtls_x509_buf &old = leaf->crt->MBEDTLS_PRIVATE(sig);
    unsigned char *const s_start = old.p + 4 + old.p[3];
    unsigned char buffer[40], *p = s_start;
    Owned<mbedtls_mpi, mbedtls_mpi_init, mbedtls_mpi_free> s;
    check(mbedtls_asn1_get_mpi(&p, old.p + old.len, s));
    check(mbedtls_mpi_sub_mpi(s, &mbedtls_pk_ec(issuer->crt->pk)->MBEDTLS_PRIVATE(grp).N, s));
    p = std::end(buffer);
    check(mbedtls_asn1_write_mpi(&p, buffer, s));

    const Bytes numbers = Bytes(old.p + 2, s_start) + Bytes(p, std::end(buffer));
    const Bytes bits = Bytes{3} + prefixed(1, Bytes{0, 0x30} + prefixed(1, numbers));
    return Bytes{0x30, 0x82} + prefixed(2, Bytes(leaf->crt->tbs.p, old.p - 3) + bits);
}

TEST_F(Trust, EitherFormOfAnEcdsaSignatureDeniesTheOther)
{
    Authority ca("CA");
    list(ca.identity);
    for (bool denies_original : {true, false}) {
        const auto original = ca.issue();
        const auto twin = with_certificate(original, with_negated_signature(original, ca.identity));
        ASSERT_NE(twin->fingerprint(), original->fingerprint());
        EXPECT_EQ(refusal_of(twin), "none");
        policy.deny(denies_original ? original : twin);
        EXPECT_EQ(refusal_of(denies_original ? twin : original), "revoked");
    }
}

TEST_F(Trust, APinCoversOneFormOfASignature)
{
    Authority ca("CA");
    const auto pinned = ca.issue();
    list(pinned);
    EXPECT_EQ(refusal_of(pinned), "none");
    EXPECT_EQ(refusal_of(with_certificate(pinned, with_negated_signature(pinned, ca.identity))),
              "unknown_peer");
}

// Otherwise a peer could show a new fingerprint each time, and none in a log would deny it.
TEST_F(Trust, RefusesACertificateWithAPaddedLength)
{
    Authority ca("CA");
    list(ca.identity);
    const auto original = ca.issue();
    const Bytes der = original->der();
    const auto padded =
        with_certificate(original, Bytes{0x30, 0x83, 0} + Bytes(der.begin() + 2, der.end()));
    EXPECT_EQ(refusal_of(original), "none");
    EXPECT_EQ(refusal_of(padded), "unknown_peer");
    policy.deny(original);
    EXPECT_EQ(refusal_of(padded), "revoked");
}

TEST_F(Trust, ACrlRevokesAPinWithOrWithoutItsCa)
{
    Authority ca("CA");
    const auto pinned = ca.issue(), by_fingerprint = ca.issue(), kept = ca.issue();
    list(pinned);
    list(kept);
    policy.trust(by_fingerprint);
    ca.revoke(crls, pinned);
    ca.revoke(crls, by_fingerprint);
    for (int round = 0; round < 2; round++) {
        EXPECT_EQ(refusal_of(pinned), "revoked");
        EXPECT_EQ(refusal_of(by_fingerprint), "revoked");
        EXPECT_EQ(refusal_of(kept), "none");
        list(ca.identity);
    }
}

TEST_F(Trust, AStaleCrlRefusesAPinOnlyIfItsCaIsTrusted)
{
    Authority ca("CA");
    const auto pinned = ca.issue_with_chain();
    list(pinned);
    ca.revoke(crls, ca.issue(), -1);
    EXPECT_EQ(refusal_of(pinned), "none");
    list(ca.identity);
    EXPECT_EQ(refusal_of(pinned), "crl_out_of_date");
}

TEST_F(Trust, RefusesThePeersOfACaWhoseCrlIsForged)
{
    Authority ca("CA"), namesake("CA");
    list(ca.identity);
    namesake.revoke(crls, namesake.issue());
    EXPECT_EQ(refusal_of(ca.issue()), "bad_crl");
}

TEST_F(Trust, ACrlRevokesAnIntermediateThatIsItselfTrusted)
{
    Authority root("Root"), branch("Branch", &root);
    const auto client = branch.issue(), pinned = branch.issue();
    list(root.identity);
    list(branch.identity);
    list(pinned);
    EXPECT_EQ(refusal_of(client), "none");
    root.revoke(crls, branch.identity);
    EXPECT_EQ(refusal_of(client), "revoked");
    EXPECT_EQ(refusal_of(pinned), "revoked");
    EXPECT_EQ(refusal_of(root.issue()), "none");
}

TEST_F(Trust, AllowsOnlyWholeAlternativeNames)
{
    for (const char *name : {"A.b.test", "192.0.2.1", "2001:db8:0:0::1"}) {
        check(aketls_policy_allow_name(policy, name));
    }
    const auto refusal_of_pinned = [&](const IdentityPtr &client) {
        list(client);
        return refusal_of(client);
    };
    for (const char *name : {"a.B.test", "192.0.2.1", "2001:db8::1"}) {
        EXPECT_EQ(refusal_of_pinned(make_ake15(name)), "none") << name;
    }
    for (const char *name : {"b.test", "a.b.tes", "x.a.b.test", "*.b.test", "192.0.2.10"}) {
        EXPECT_EQ(refusal_of_pinned(make_ake15(name)), "name_not_allowed") << name;
    }
    EXPECT_EQ(refusal_of_pinned(signed_ake15("a.b.test")), "name_not_allowed"); // a common name
}

TEST_F(Trust, AStrangerLearnsNothingOfTheAllowedNames)
{
    list(cast().client);
    check(aketls_policy_allow_name(policy, "a.test"));
    for (const char *name : {"a.test", "b.test"}) {
        Pair pair;
        expect_refusal(prepare(pair, make_ake15(name)), pair.server, "unknown_peer", "unknown_ca");
    }
}

TEST_F(Trust, RefusesToAllowWhatIsNoName)
{
    for (const char *name : {"", "*.a", "a,b", "a b", ".a", "a.", "a..b", "192.0.2", "[::1]"}) {
        EXPECT_EQ(aketls_policy_allow_name(policy, name), MBEDTLS_ERR_X509_INVALID_NAME) << name;
    }
    EXPECT_EQ(aketls_policy_allow_name(policy, Text(254, 'a').c_str()),
              MBEDTLS_ERR_X509_INVALID_NAME);
    list(cast().client);
    EXPECT_EQ(refusal_of(cast().client), "none");
}

TEST_F(Trust, AllowsNamesThatOnlyOtherCasWouldCertify)
{
    for (const Text &name : {Text("device.17"), Text(253, 'a')}) {
        EXPECT_EQ(aketls_policy_allow_name(policy, name.c_str()), 0) << name;
    }
}

TEST_F(Trust, OptionalModeReportsAPolicysRefusals)
{
    list(cast().client);
    policy.deny(cast().client);
    check(aketls_policy_allow_name(policy, "a.test"));
    Pair pair;
    mbedtls_ssl_conf_authmode(prepare(pair, cast().client).server.conf,
                              MBEDTLS_SSL_VERIFY_OPTIONAL);
    expect_connects(pair);
    constexpr uint32_t both = MBEDTLS_X509_BADCERT_REVOKED | AKETLS_BADCERT_NAME_NOT_ALLOWED;
    EXPECT_EQ(mbedtls_ssl_get_verify_result(pair.server.ssl()) & both, both);
}

TEST_F(Trust, ALongListOfSimilarFingerprintsHoldsExactlyItsOwn)
{
    const auto absent = make_ake15("a.test");
    policy.trust(cast().client);
    for (size_t bit = 0; bit < size_t{8} * AKETLS_FINGERPRINT_SIZE; bit++) {
        Bytes near = absent->fingerprint();
        near[bit / 8] ^= 1U << bit % 8;
        check(aketls_policy_trust_fingerprint(policy, near.data()));
    }
    EXPECT_EQ(refusal_of(cast().client), "none");
    EXPECT_EQ(refusal_of(absent), "unknown_peer");
}

TEST_F(Trust, ThreadsShareAListAndAPolicy)
{
    const auto denied = make_ake15("a.test");
    list(cast().ca);
    list(denied);
    list(cast().client);
    policy.deny(denied);
    std::vector<std::thread> threads(4);
    for (std::thread &thread : threads) {
        thread = std::thread([&] {
            EXPECT_EQ(refusal_of(cast().client), "none");
            EXPECT_EQ(refusal_of(denied), "revoked");
        });
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
}

TEST(FingerprintLine, ReadsEveryDocumentedFormAndNoOther)
{
    const Text hex = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";
    const Text colons = "9F:86:D0:81:88:4C:7D:65:9A:2F:EA:A0:C5:5A:D0:15:"
                        "A3:BF:4F:1B:2B:0B:82:2C:D1:5D:6C:15:B0:F0:0A:08";
    Bytes got;
    const auto parse = [&](const Text &line) {
        const std::vector<char> unterminated(line.begin(), line.end());
        got.assign(AKETLS_FINGERPRINT_SIZE, 0);
        return aketls_fingerprint_parse_line(unterminated.data(), line.size(), got.data());
    };
    for (const Text &line : {hex, " \t" + hex + "\r\n", hex + "#a", hex + "\tAlice's laptop",
                             "SHA256:" + colons, "sha256 Fingerprint=" + colons + "\n"}) {
        EXPECT_EQ(parse(line), 1) << line;
        EXPECT_EQ(got, from_hex(hex));
    }
    for (const Text &line : {Text(), Text(" \r\n"), " # " + hex}) {
        EXPECT_EQ(parse(line), 0) << line;
    }
    for (const Text &line : {hex.substr(1), hex + "0", hex + ":", ":" + hex, "g" + hex.substr(1),
                             hex + '\0', "alice " + hex, "sha1:" + hex, "# a\r" + hex}) {
        EXPECT_EQ(parse(line), MBEDTLS_ERR_X509_INVALID_FORMAT) << line;
    }
}

} // namespace
} // namespace tls_test
