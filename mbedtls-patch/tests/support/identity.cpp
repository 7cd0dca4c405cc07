#include "support/identity.h"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <random>
#include <stdexcept>

#include "mbedtls/error.h"

namespace tls_test
{

int check(int ret)
{
    if (ret < 0) {
        char text[200];
        mbedtls_strerror(ret, text, sizeof text);
        throw std::runtime_error(text);
    }
    return ret;
}

int test_random(void *, unsigned char *out, size_t len)
{
    static std::atomic<unsigned> threads;
    thread_local std::mt19937 stream(++threads);
    std::generate_n(out, len, [] { return static_cast<unsigned char>(stream()); });
    return 0;
}

Bytes Identity::der()
{
    return {crt->raw.p, crt->raw.p + crt->raw.len};
}

Bytes Identity::fingerprint()
{
    Bytes digest(AKETLS_FINGERPRINT_SIZE);
    aketls_crt_get_fingerprint(crt, digest.data());
    return digest;
}

static IdentityPtr with_unsigned_certificate(IdentityPtr identity, const std::string &name,
                                             Validity validity = {})
{
    constexpr int64_t day = 86400;
    const char *names[] = {name.c_str()};
    int64_t now = std::time(nullptr);
    Bytes pem(1 << 17);
    size_t len;
    check(aketls_crt_write_unsigned_pem(identity->key, names, 1, now + validity.from * day,
                                        now + validity.to * day, pem.data(), pem.size(), &len));
    check(mbedtls_x509_crt_parse(identity->crt, pem.data(), len));
    return identity;
}

IdentityPtr make_ake15(const std::string &name, Validity validity, const char *set)
{
    auto identity = std::make_shared<Identity>();
    check(aketls_pk_generate(identity->key, set, test_random, nullptr));
    return with_unsigned_certificate(identity, name, validity);
}

IdentityPtr make_hybrid(const std::string &name, const char *set)
{
    auto identity = std::make_shared<Identity>();
    check(aketls_pk_generate_hybrid(identity->key, set, test_random, nullptr));
    return with_unsigned_certificate(identity, name);
}

Bytes key_der(Identity &identity)
{
    Bytes der(1 << 14);
    der.erase(der.begin(),
              der.end() - check(mbedtls_pk_write_key_der(identity.key, der.data(), der.size())));
    return der;
}

IdentityPtr from_key_der(const std::string &name, const Bytes &der)
{
    auto identity = std::make_shared<Identity>();
    check(mbedtls_pk_parse_key(identity->key, der.data(), der.size(), nullptr, 0, test_random,
                               nullptr));
    return with_unsigned_certificate(identity, name);
}

IdentityPtr make_signed(const std::string &name, Algorithm algorithm, unsigned usage,
                        const IdentityPtr &issuer, const char *set)
{
    auto identity = std::make_shared<Identity>();
    mbedtls_pk_context *key = identity->key;
    if (algorithm == Algorithm::ake15) {
        check(aketls_pk_generate(key, set, test_random, nullptr));
    } else {
        check(mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)));
        check(mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(*key), test_random,
                                  nullptr));
    }

    std::string subject = "CN=" + name;
    char issuer_name[256];
    if (issuer) {
        check(mbedtls_x509_dn_gets(issuer_name, sizeof issuer_name, &issuer->crt->subject));
    }
    unsigned char serial[] = {1};
    Owned<mbedtls_x509write_cert, mbedtls_x509write_crt_init, mbedtls_x509write_crt_free> writer;
    mbedtls_x509write_crt_set_md_alg(writer, MBEDTLS_MD_SHA256);
    mbedtls_x509write_crt_set_subject_key(writer, key);
    mbedtls_x509write_crt_set_issuer_key(writer, (issuer ? issuer : identity)->key);
    check(mbedtls_x509write_crt_set_subject_name(writer, subject.c_str()));
    check(mbedtls_x509write_crt_set_issuer_name(writer, issuer ? issuer_name : subject.c_str()));
    check(mbedtls_x509write_crt_set_serial_raw(writer, serial, sizeof serial));
    check(mbedtls_x509write_crt_set_validity(writer, "20200101000000", "99991231235959"));
    check(mbedtls_x509write_crt_set_key_usage(writer, usage));
    check(mbedtls_x509write_crt_set_basic_constraints(
        writer, (usage & MBEDTLS_X509_KU_KEY_CERT_SIGN) != 0, -1));
    Bytes der(1 << 17);
    size_t len =
        check(mbedtls_x509write_crt_der(writer, der.data(), der.size(), test_random, nullptr));
    check(mbedtls_x509_crt_parse_der(identity->crt, &der[der.size() - len], len));
    return identity;
}

const Cast &cast()
{
    static const Cast made = [] {
        auto ca = make_signed("Test CA", Algorithm::ecdsa, MBEDTLS_X509_KU_KEY_CERT_SIGN);
        auto ecdsa = [&](const char *name) {
            return make_signed(name, Algorithm::ecdsa, MBEDTLS_X509_KU_DIGITAL_SIGNATURE, ca);
        };
        return Cast{make_ake15("server.test"), make_ake15("client.test"), ca, ecdsa("server.test"),
                    ecdsa("client.test")};
    }();
    return made;
}

Bytes from_hex(const std::string &hex)
{
    std::string digits = hex;
    digits.erase(std::remove(digits.begin(), digits.end(), ' '), digits.end());
    Bytes bytes;
    for (size_t i = 0; i < digits.size(); i += 2) {
        bytes.push_back(std::stoi(digits.substr(i, 2), nullptr, 16));
    }
    return bytes;
}

bool contains(const Bytes &haystack, const Bytes &needle)
{
    return std::search(haystack.begin(), haystack.end(), needle.begin(), needle.end()) !=
           haystack.end();
}

Bytes replaced(Bytes bytes, const std::string &old_hex, const std::string &new_hex)
{
    Bytes from = from_hex(old_hex), to = from_hex(new_hex), result;
    if (!contains(bytes, from)) {
        throw std::runtime_error("no " + old_hex + " to replace");
    }
    for (auto rest = bytes.begin();;) {
        auto hit = std::search(rest, bytes.end(), from.begin(), from.end());
        result.insert(result.end(), rest, hit);
        if (hit == bytes.end()) {
            return result;
        }
        result.insert(result.end(), to.begin(), to.end());
        rest = hit + static_cast<ptrdiff_t>(from.size());
    }
}

} // namespace tls_test
