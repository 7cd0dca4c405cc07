// Keys and certificates for tests.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "aketls/tls.h"

namespace tls_test
{

using Bytes = std::vector<unsigned char>;

// Owns an Mbed TLS context.
template <class T, void (*Init)(T *), void (*Free)(T *)> class Owned
{
public:
    Owned() { Init(&value_); }
    ~Owned() { Free(&value_); }
    Owned(const Owned &) = delete;
    Owned &operator=(const Owned &) = delete;
    operator T *() { return &value_; }
    T *operator->() { return &value_; }

private:
    T value_;
};

using Key = Owned<mbedtls_pk_context, mbedtls_pk_init, mbedtls_pk_free>;
using Chain = Owned<mbedtls_x509_crt, mbedtls_x509_crt_init, mbedtls_x509_crt_free>;
using Session = Owned<mbedtls_ssl_session, mbedtls_ssl_session_init, mbedtls_ssl_session_free>;

// Throws if `ret` is an error code, and otherwise returns it.
int check(int ret);

// A repeatable `f_rng`, with one stream for each thread. It ignores its context.
int test_random(void *, unsigned char *out, size_t len);

// In days from now.
struct Validity {
    int from = -1;
    int to = 30;
};

struct Identity {
    Key key;
    Chain crt;
    Bytes der(); // of the leaf
    Bytes fingerprint();
};
using IdentityPtr = std::shared_ptr<Identity>;

// A fresh AKE15 key with its unsigned certificate. A null `set` means the default.
IdentityPtr make_ake15(const std::string &name, Validity validity = {}, const char *set = nullptr);

// The same with an X25519 half.
IdentityPtr make_hybrid(const std::string &name, const char *set = nullptr);

// The private key as PKCS#8.
Bytes key_der(Identity &identity);

// The unsigned certificate of the key in `der`.
IdentityPtr from_key_der(const std::string &name, const Bytes &der);

enum class Algorithm { ake15, ecdsa };

// A fresh key whose certificate `issuer` signs, or which signs its own if `issuer` is null. The
// certificate is a CA's if `usage` has MBEDTLS_X509_KU_KEY_CERT_SIGN.
IdentityPtr make_signed(const std::string &name, Algorithm algorithm, unsigned usage,
                        const IdentityPtr &issuer = nullptr, const char *set = nullptr);

// Made once: AKE15 for "server.test" and "client.test", a CA, and ECDSA that the CA signed.
struct Cast {
    IdentityPtr server, client, ca, ecdsa_server, ecdsa_client;
};
const Cast &cast();

Bytes from_hex(const std::string &hex);
bool contains(const Bytes &haystack, const Bytes &needle);
// Replaces each occurrence of one hex string with another. Throws if there is none.
Bytes replaced(Bytes bytes, const std::string &old_hex, const std::string &new_hex);

} // namespace tls_test
