// Key files and certificates. OpenSSL is the independent reader.
#include <gtest/gtest.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>

#include "mbedtls/base64.h"
#include "mbedtls/entropy.h"
#include "mbedtls/error.h"
#include "mbedtls/oid.h"
#include "mbedtls/sha256.h"
#include "support/pair.h"

namespace tls_test
{
namespace
{

const std::string algorithm =
    "301e 0614 69819888889684df9a94ab8f969bc3c8e7eee26e 3006 020101 020101";
const std::string unsigned_algorithm = "300a 0608 2b06010505070624";
const std::string parameters = "3006 020101 020101";

template <class T> auto owning(T *object, void (*release)(T *))
{
    return std::unique_ptr<T, void (*)(T *)>(object, release);
}

Bytes written(int (*write)(const mbedtls_pk_context *, unsigned char *, size_t))
{
    Bytes buffer(1 << 15);
    int len = check(write(cast().server->key, buffer.data(), buffer.size()));
    return len > 0 ? Bytes(buffer.end() - len, buffer.end())
                   : Bytes(buffer.begin(), std::find(buffer.begin(), buffer.end(), 0) + 1);
}

int parse_key(mbedtls_pk_context *key, const Bytes &bytes)
{
    return mbedtls_pk_parse_key(key, bytes.data(), bytes.size(), nullptr, 0, test_random, nullptr);
}

int parse_crt(const Bytes &bytes)
{
    return mbedtls_x509_crt_parse(Chain(), bytes.data(), bytes.size());
}

int check_pair(const mbedtls_pk_context *pub, const mbedtls_pk_context *prv)
{
    return mbedtls_pk_check_pair(pub, prv, test_random, nullptr);
}

int write_crt(Bytes &pem, const std::vector<const char *> &names, int64_t from = 0,
              int64_t to = 253402300799)
{
    size_t len;
    auto write = [&] {
        return aketls_crt_write_unsigned_pem(cast().server->key, names.data(), names.size(), from,
                                             to, pem.data(), pem.size(), &len);
    };
    pem.clear();
    int ret = write();
    if (ret == MBEDTLS_ERR_BASE64_BUFFER_TOO_SMALL) {
        pem.resize(len);
        ret = write();
        pem.resize(len);
    }
    return ret;
}

uint32_t verify(mbedtls_x509_crt *crt, mbedtls_x509_crt *trusted, const char *name = nullptr)
{
    uint32_t flags;
    (void)mbedtls_x509_crt_verify(crt, trusted, nullptr, name, &flags, nullptr, nullptr);
    return flags;
}

// Gives a certificate's body, which has a two-byte length, another algorithm and signature.
Bytes certificate_of(Bytes body, const Bytes &tail)
{
    body = from_hex("3082") + prefixed(2, {body.begin() + 4, body.end()});
    return from_hex("3082") + prefixed(2, body + tail);
}

Bytes body_of(const IdentityPtr &identity)
{
    return {identity->crt->tbs.p, identity->crt->tbs.p + identity->crt->tbs.len};
}

Bytes without_signature(const IdentityPtr &identity)
{
    return certificate_of(
        replaced(body_of(identity), "300a 0608 2a8648ce3d040302", unsigned_algorithm),
        from_hex(unsigned_algorithm + "030100"));
}

TEST(KeyFile, OpenSslReadsItAsPkcs8)
{
    size_t len;
    ASSERT_EQ(aketls_pk_write_key_pem(cast().server->key, nullptr, 0, &len),
              MBEDTLS_ERR_BASE64_BUFFER_TOO_SMALL);
    Bytes pem(len);
    ASSERT_EQ(aketls_pk_write_key_pem(cast().server->key, pem.data(), pem.size(), &len), 0);

    auto file = owning(BIO_new_mem_buf(pem.data(), -1), BIO_free_all);
    auto info = owning(PEM_read_bio_PKCS8_PRIV_KEY_INFO(file.get(), nullptr, nullptr, nullptr),
                       PKCS8_PRIV_KEY_INFO_free);
    ASSERT_TRUE(info);
    const ASN1_OBJECT *oid;
    const unsigned char *secret;
    int secret_len;
    ASSERT_TRUE(PKCS8_pkey_get0(&oid, &secret, &secret_len, nullptr, info.get()));
    char dotted[80];
    OBJ_obj2txt(dotted, sizeof dotted, oid, 1);
    EXPECT_STREQ(dotted, "2.25.101063197556898885222247879840821391726");
    EXPECT_EQ(written(mbedtls_pk_write_key_der),
              from_hex("3082 1027 020100" + algorithm + "0482 1000") +
                  Bytes(secret, secret + secret_len));
}

TEST(KeyFile, TheOrdinaryCallsWriteAndReadEveryForm)
{
    for (auto write : {mbedtls_pk_write_key_der, mbedtls_pk_write_key_pem}) {
        Key key;
        ASSERT_EQ(parse_key(key, written(write)), 0);
        EXPECT_STREQ(aketls_pk_get_set_name(key), "ake2048");
        EXPECT_EQ(check_pair(&cast().server->crt->pk, key), 0);
        EXPECT_NE(check_pair(&cast().client->crt->pk, key), 0);
    }
    for (auto write : {mbedtls_pk_write_pubkey_der, mbedtls_pk_write_pubkey_pem}) {
        Key key;
        Bytes bytes = written(write);
        ASSERT_EQ(mbedtls_pk_parse_public_key(key, bytes.data(), bytes.size()), 0);
        EXPECT_EQ(check_pair(key, cast().server->key), 0);
        EXPECT_NE(check_pair(key, key), 0);
        size_t len;
        EXPECT_EQ(aketls_pk_write_key_pem(key, nullptr, 0, &len), MBEDTLS_ERR_PK_TYPE_MISMATCH);
    }
}

TEST(KeyFile, AShortBufferGetsNoSecret)
{
    Bytes der = written(mbedtls_pk_write_key_der), buffer(der.size() - 1);
    EXPECT_EQ(mbedtls_pk_write_key_der(cast().server->key, buffer.data(), buffer.size()),
              MBEDTLS_ERR_ASN1_BUF_TOO_SMALL);
    EXPECT_EQ(std::count(buffer.end() - 4096, buffer.end(), 0), 4096);
}

TEST(KeyFile, AnUnknownSetOrVersionHasItsOwnError)
{
    for (const char *other : {"3006 020101 02017f", "3006 020102 020101", "3006 020102 040100"}) {
        EXPECT_EQ(parse_key(Key(), replaced(written(mbedtls_pk_write_key_der), parameters, other)),
                  MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET);
        EXPECT_EQ(parse_crt(replaced(cast().server->der(), parameters, other)),
                  MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET);
    }
    EXPECT_EQ(parse_crt(replaced(cast().server->der(), parameters, "3006 020101 040101")),
              MBEDTLS_ERR_PK_INVALID_ALG);
    char text[200];
    mbedtls_strerror(MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET, text, sizeof text);
    EXPECT_NE(std::string(text).find("parameter set"), std::string::npos);
}

TEST(KeyFile, RefusesKeysOutOfRange)
{
    Bytes secret = written(mbedtls_pk_write_key_der);
    std::fill(secret.end() - 100, secret.end(), 0x7f);
    EXPECT_EQ(parse_key(Key(), secret), MBEDTLS_ERR_PK_KEY_INVALID_FORMAT);

    Bytes key = written(mbedtls_pk_write_pubkey_der);
    std::fill(key.end() - 7, key.end(), 0xff);
    EXPECT_EQ(mbedtls_pk_parse_public_key(Key(), key.data(), key.size()),
              MBEDTLS_ERR_PK_INVALID_PUBKEY);
}

TEST(Key, GenerationFailsCleanly)
{
    Key key;
    EXPECT_EQ(aketls_pk_generate(key, "ake1", test_random, nullptr),
              MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET);
    auto broken = [](void *, unsigned char *, size_t) { return -1; };
    EXPECT_EQ(aketls_pk_generate(key, nullptr, broken, nullptr), MBEDTLS_ERR_ENTROPY_SOURCE_FAILED);
    EXPECT_EQ(aketls_pk_generate(key, "ake2048", test_random, nullptr), 0);
    EXPECT_EQ(aketls_pk_generate(key, nullptr, test_random, nullptr),
              MBEDTLS_ERR_PK_BAD_INPUT_DATA);
    EXPECT_STREQ(aketls_pk_get_set_name(key), "ake2048");
    EXPECT_EQ(aketls_pk_get_set_name(cast().ca->key), nullptr);
}

TEST(Key, NeitherSignsNorVerifies)
{
    unsigned char hash[32] = {}, signature[64];
    size_t len;
    EXPECT_EQ(mbedtls_pk_sign(cast().server->key, MBEDTLS_MD_SHA256, hash, sizeof hash, signature,
                              sizeof signature, &len, test_random, nullptr),
              MBEDTLS_ERR_PK_TYPE_MISMATCH);
    EXPECT_EQ(mbedtls_pk_verify(cast().server->key, MBEDTLS_MD_SHA256, hash, sizeof hash, hash, 0),
              MBEDTLS_ERR_PK_TYPE_MISMATCH);
}

TEST(Certificate, IsAsDocumented)
{
    Bytes pem;
    ASSERT_EQ(write_crt(pem, {"a.test", "192.0.2.1"}, 1767225600, 2524608000), 0);
    Chain crt;
    ASSERT_EQ(mbedtls_x509_crt_parse(crt, pem.data(), pem.size()), 0);
    const std::string name = "3011 310f 300d 0603550403 0c06 612e74657374";
    Bytes key = written(mbedtls_pk_write_pubkey_der);
    EXPECT_EQ(Bytes(crt->raw.p, crt->raw.p + crt->raw.len),
              from_hex("3082 32d3 3082 32c0 a003020102 020101" + unsigned_algorithm + name +
                       "3020 170d 3236303130313030303030305a 180f 32303530303130313030303030305a" +
                       name + "3082 3225" + algorithm + "0382 3201 00") +
                  Bytes(key.end() - 12800, key.end()) +
                  from_hex("a339 3037 300c 0603551d13 0101ff 0402 3000"
                           "300e 0603551d0f 0101ff 0404 03020308"
                           "3017 0603551d11 0410 300e 8206 612e74657374 8704 c0000201" +
                           unsigned_algorithm + "030100"));
}

TEST(Certificate, OpenSslReadsIt)
{
    Bytes pem;
    ASSERT_EQ(write_crt(pem, {"a.test", "192.0.2.1", "2001:db8::1"}), 0);
    auto file = owning(BIO_new_mem_buf(pem.data(), -1), BIO_free_all);
    auto theirs = owning(PEM_read_bio_X509(file.get(), nullptr, nullptr, nullptr), X509_free);
    ASSERT_TRUE(theirs);
    EXPECT_EQ(X509_check_host(theirs.get(), "a.test", 0, 0, nullptr), 1);
    EXPECT_EQ(X509_check_ip_asc(theirs.get(), "192.0.2.1", 0), 1);
    EXPECT_EQ(X509_check_ip_asc(theirs.get(), "2001:db8::1", 0), 1);
    EXPECT_EQ(X509_get_key_usage(theirs.get()), KU_KEY_AGREEMENT);
    EXPECT_EQ(X509_check_ca(theirs.get()), 0);
    EXPECT_EQ(ASN1_TIME_cmp_time_t(X509_get0_notAfter(theirs.get()), 253402300799), 0);

    Identity ours;
    ASSERT_EQ(mbedtls_x509_crt_parse(ours.crt, pem.data(), pem.size()), 0);
    Bytes digest(32);
    ASSERT_TRUE(X509_digest(theirs.get(), EVP_sha256(), digest.data(), nullptr));
    EXPECT_EQ(ours.fingerprint(), digest);
    EXPECT_EQ(verify(ours.crt, ours.crt, "2001:db8::1"), 0U);
    EXPECT_EQ(verify(ours.crt, ours.crt, "192.0.2.2"), MBEDTLS_X509_BADCERT_CN_MISMATCH);
}

TEST(Certificate, RefusesBadNamesAndDates)
{
    Bytes pem;
    const std::string label(63, 'a'), too_wide = label + "a";
    const std::string longest = label + "." + label + "." + label + "." + std::string(61, 'a');
    for (const std::string &name : std::vector<std::string>{"", "a b", "a..b", "a.", "a,CN=b", "*",
                                                            "1.2.3.256", too_wide, longest + "a"}) {
        EXPECT_EQ(write_crt(pem, {"a", name.c_str()}), MBEDTLS_ERR_X509_INVALID_NAME) << name;
    }
    EXPECT_EQ(write_crt(pem, {longest.c_str(), "*.a.test"}), 0);
    EXPECT_EQ(parse_crt(pem), 0);
    EXPECT_EQ(write_crt(pem, {}), MBEDTLS_ERR_X509_INVALID_NAME);
    EXPECT_EQ(write_crt(pem, {"a"}, -1, 1), MBEDTLS_ERR_X509_INVALID_DATE);
    EXPECT_EQ(write_crt(pem, {"a"}, 2, 1), MBEDTLS_ERR_X509_INVALID_DATE);
    EXPECT_EQ(write_crt(pem, {"a"}, 0, 253402300800), MBEDTLS_ERR_X509_INVALID_DATE);
}

TEST(Certificate, CanBePrinted)
{
    char text[2000];
    ASSERT_GT(mbedtls_x509_crt_info(text, sizeof text, "", cast().server->crt), 0);
    EXPECT_NE(std::string(text).find("AKE15 key size"), std::string::npos);
    EXPECT_NE(std::string(text).find(": unsigned"), std::string::npos);
}

TEST(Certificate, ASubjectKeyIdentifierFailsCleanly)
{
    Owned<mbedtls_x509write_cert, mbedtls_x509write_crt_init, mbedtls_x509write_crt_free> writer;
    mbedtls_x509write_crt_set_subject_key(writer, cast().server->key);
    EXPECT_EQ(mbedtls_x509write_crt_set_subject_key_identifier(writer),
              MBEDTLS_ERR_PK_FEATURE_UNAVAILABLE);
}

TEST(Unsigned, IsNotTrustedThroughTheCaThatItNames)
{
    auto leaf = make_signed("a.test", Algorithm::ake15, MBEDTLS_X509_KU_KEY_AGREEMENT, cast().ca);
    EXPECT_EQ(verify(leaf->crt, cast().ca->crt), 0U);
    EXPECT_FALSE(aketls_crt_is_unsigned(leaf->crt));

    Chain stripped;
    Bytes der = without_signature(leaf);
    ASSERT_EQ(mbedtls_x509_crt_parse_der(stripped, der.data(), der.size()), 0);
    EXPECT_TRUE(aketls_crt_is_unsigned(stripped));
    EXPECT_EQ(verify(stripped, cast().ca->crt), MBEDTLS_X509_BADCERT_NOT_TRUSTED);
    EXPECT_EQ(verify(stripped, nullptr), MBEDTLS_X509_BADCERT_NOT_TRUSTED);
    EXPECT_EQ(verify(stripped, stripped), 0U);
}

TEST(Unsigned, VouchesForNoOtherCertificate)
{
    auto namesake = make_ake15("server.test");
    EXPECT_EQ(verify(namesake->crt, cast().server->crt), MBEDTLS_X509_BADCERT_NOT_TRUSTED);
    Bytes pinned = cast().server->der();
    check(mbedtls_x509_crt_parse_der(namesake->crt, pinned.data(), pinned.size()));
    EXPECT_EQ(verify(namesake->crt, cast().server->crt), MBEDTLS_X509_BADCERT_NOT_TRUSTED);
}

TEST(Unsigned, IsNotTrustedWithAnyByteChanged)
{
    const Bytes der = cast().server->der();
    size_t parsed = 0;
    // Every byte around the key, and a sample of the key.
    for (size_t at = 0; at < der.size(); at += at < 200 || at + 400 > der.size() ? 1 : 101) {
        Bytes changed = der;
        changed[at] ^= 1;
        Chain crt;
        if (mbedtls_x509_crt_parse_der(crt, changed.data(), changed.size()) == 0) {
            EXPECT_TRUE(verify(crt, cast().server->crt) & MBEDTLS_X509_BADCERT_NOT_TRUSTED) << at;
            parsed++;
        }
    }
    EXPECT_GT(parsed, 400U);
}

TEST(Unsigned, CannotBeACaOrHoldAClassicalKeyOrASignature)
{
    auto ca = make_signed("CA", Algorithm::ake15, MBEDTLS_X509_KU_KEY_CERT_SIGN, cast().ca);
    EXPECT_EQ(parse_crt(without_signature(ca)), MBEDTLS_ERR_X509_INVALID_EXTENSIONS);

    auto ecdsa = make_signed(std::string(60, 'a'), Algorithm::ecdsa,
                             MBEDTLS_X509_KU_DIGITAL_SIGNATURE, cast().ca);
    EXPECT_EQ(parse_crt(without_signature(ecdsa)),
              MBEDTLS_ERR_X509_UNKNOWN_SIG_ALG + MBEDTLS_ERR_OID_NOT_FOUND);

    Bytes body = body_of(cast().server);
    EXPECT_EQ(parse_crt(certificate_of(body, from_hex(unsigned_algorithm + "03020000"))),
              MBEDTLS_ERR_X509_INVALID_SIGNATURE);
    const std::string with_null = "300c 0608 2b06010505070624 0500";
    EXPECT_EQ(parse_crt(certificate_of(replaced(body, unsigned_algorithm, with_null),
                                       from_hex(with_null + "030100"))),
              MBEDTLS_ERR_X509_INVALID_SIGNATURE);
}

TEST(Sha256, AgreesWithOpenSslAtEverySplit)
{
    Bytes data(300), ours(32), theirs(32);
    test_random(nullptr, data.data(), data.size());
    SHA256(data.data(), data.size(), theirs.data());
    for (size_t split = 0; split <= data.size(); split++) {
        Owned<mbedtls_sha256_context, mbedtls_sha256_init, mbedtls_sha256_free> hash;
        check(mbedtls_sha256_starts(hash, 0));
        check(mbedtls_sha256_update(hash, data.data(), split));
        check(mbedtls_sha256_update(hash, data.data() + split, data.size() - split));
        check(mbedtls_sha256_finish(hash, ours.data()));
        ASSERT_EQ(ours, theirs) << split;
    }
}

TEST(UnsignedAlgorithm, IsRefusedInACrl)
{
    const auto parse = [](const std::string &oid) {
        const std::string signature = "300a0608" + oid, issuer = "300c310a300806035504030c0161";
        const Bytes der = from_hex("303a3029" + signature + issuer +
                                   "170d3236303130313030303030305a" + signature + "030100");
        Owned<mbedtls_x509_crl, mbedtls_x509_crl_init, mbedtls_x509_crl_free> crl;
        return mbedtls_x509_crl_parse_der(crl, der.data(), der.size());
    };
    EXPECT_EQ(parse("2a8648ce3d040302"), 0); // ECDSA with SHA-256
    EXPECT_EQ(parse("2b06010505070624"), MBEDTLS_ERR_X509_UNKNOWN_SIG_ALG);
}

} // namespace
} // namespace tls_test
