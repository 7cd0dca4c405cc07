#include "lab/openssl_contender.h"

#include "common/error.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace app
{
namespace
{

constexpr const char *suite = "TLS_AES_128_GCM_SHA256";
constexpr size_t pipe_bytes = 256 * 1024; // holds any flight whole

template <auto Free> struct Release {
    template <typename T> void operator()(T *object) const { Free(object); }
};
template <typename T, auto Free> using Owned = std::unique_ptr<T, Release<Free>>;

void require(bool success, const char *what)
{
    if (!success) {
        const char *reason = ERR_reason_error_string(ERR_get_error());
        throw Error(std::string("OpenSSL: ") + what + ": " + (reason ? reason : "failed"));
    }
}

void add_extension(X509 *certificate, int nid, const std::string &value)
{
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, nullptr, nid, value.c_str()));
    require(extension && X509_add_ext(certificate, extension.get(), -1), "adding an extension");
}

Owned<X509, X509_free> self_sign(EVP_PKEY *key, const std::string &name)
{
    constexpr long one_day = 24 * 3600;

    Owned<X509, X509_free> owner(X509_new());
    X509 *certificate = owner.get();
    require(certificate != nullptr, "X509_new");
    add_extension(certificate, NID_basic_constraints, "critical,CA:FALSE");
    add_extension(certificate, NID_subject_alt_name, "DNS:" + name);
    X509_NAME *subject = X509_get_subject_name(certificate);
    const auto *common_name = reinterpret_cast<const unsigned char *>(name.c_str());
    require(X509_set_version(certificate, X509_VERSION_3) &&
                ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
                X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, common_name, -1, -1, 0) &&
                X509_set_issuer_name(certificate, subject) &&
                X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), one_day) &&
                X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()),
            "making a certificate");
    return owner;
}

// Replaces chain verification: the peer's public key must be the pinned one.
int verify_pin(X509_STORE_CTX *store, void *pin)
{
    const EVP_PKEY *key = X509_get0_pubkey(X509_STORE_CTX_get0_cert(store));
    if (key != nullptr && EVP_PKEY_eq(key, X509_get0_pubkey(static_cast<X509 *>(pin))) == 1) {
        return 1;
    }
    X509_STORE_CTX_set_error(store, X509_V_ERR_APPLICATION_VERIFICATION);
    return 0;
}

Owned<SSL_CTX, SSL_CTX_free> make_context(Side side)
{
    const bool is_server = side == server_side;
    Owned<SSL_CTX, SSL_CTX_free> owner(
        SSL_CTX_new(is_server ? TLS_server_method() : TLS_client_method()));
    SSL_CTX *context = owner.get();
    const Owned<EVP_PKEY, EVP_PKEY_free> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
    require(context && key, "setting up");

    const auto certificate = self_sign(key.get(), is_server ? "server.test" : "client.test");
    require(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
                SSL_CTX_set1_groups_list(context, "X25519") &&
                SSL_CTX_set_ciphersuites(context, suite) && SSL_CTX_set_num_tickets(context, 0) &&
                SSL_CTX_use_certificate(context, certificate.get()) == 1 &&
                SSL_CTX_use_PrivateKey(context, key.get()) == 1,
            "configuring");
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    // By default OpenSSL rebuilds its own chain in every handshake, which would flatter us.
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    return owner;
}

class OpensslContender final : public Contender
{
public:
    OpensslContender() : contexts_{make_context(client_side), make_context(server_side)}
    {
        for (const Side side : both_sides) {
            X509 *pin = SSL_CTX_get0_certificate(contexts_[other(side)].get());
            SSL_CTX_set_cert_verify_callback(contexts_[side].get(), verify_pin, pin);
        }
    }

    Label label() const override
    {
        return {"openssl-x25519-p256-pinned",
                std::string("OpenSSL ") + OpenSSL_version(OPENSSL_VERSION_STRING), suite};
    }

    void create(Side side) override
    {
        connections_[side].reset(SSL_new(contexts_[side].get()));
        SSL *ssl = connections_[side].get();
        // Our own reference keeps freeing the pipe out of the timing.
        require(ssl && BIO_up_ref(pipe_[side].get()), "SSL_new");
        SSL_set_bio(ssl, pipe_[side].get(), pipe_[side].get());
        (side == server_side ? SSL_set_accept_state : SSL_set_connect_state)(ssl);
    }

    bool advance(Side side) override
    {
        SSL *ssl = connections_[side].get();
        const int result = SSL_do_handshake(ssl);
        require(result == 1 || SSL_get_error(ssl, result) == SSL_ERROR_WANT_READ, "handshake");
        return result == 1;
    }

    void destroy(Side side) override { connections_[side].reset(); }

    void reset() override
    {
        BIO *client = nullptr;
        BIO *server = nullptr;
        require(BIO_new_bio_pair(&client, pipe_bytes, &server, pipe_bytes), "making a pipe");
        pipe_[client_side].reset(client);
        pipe_[server_side].reset(server);
    }

    void verify() const override
    {
        for (const auto &connection : connections_) {
            SSL *ssl = connection.get();
            require(SSL_get0_peer_certificate(ssl) && SSL_get_verify_result(ssl) == X509_V_OK &&
                        !SSL_session_reused(ssl) && SSL_get_negotiated_group(ssl) == NID_X25519,
                    "checking the handshake");
        }
    }

    size_t bytes_sent(Side side) const override { return BIO_number_written(pipe_[side].get()); }

private:
    std::array<Owned<SSL_CTX, SSL_CTX_free>, 2> contexts_;
    std::array<Owned<BIO, BIO_free>, 2> pipe_;
    std::array<Owned<SSL, SSL_free>, 2> connections_;
};

} // namespace

std::unique_ptr<Contender> make_openssl_contender()
{
    return std::make_unique<OpensslContender>();
}

} // namespace app
