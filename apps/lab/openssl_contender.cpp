#include "lab/openssl_contender.h"

#include "common/error.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace app
{
namespace
{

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
    const Owned<X509_NAME, X509_NAME_free> subject(X509_NAME_new());
    const auto *common_name = reinterpret_cast<const unsigned char *>(name.c_str());
    require(
        subject && X509_set_version(certificate, X509_VERSION_3) &&
            ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
            X509_NAME_add_entry_by_txt(subject.get(), "CN", MBSTRING_ASC, common_name, -1, -1, 0) &&
            X509_set_subject_name(certificate, subject.get()) &&
            X509_set_issuer_name(certificate, subject.get()) &&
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

int read_channel(BIO *bio, char *buffer, size_t size, size_t *count) noexcept
{
    auto *channel = static_cast<Channel *>(BIO_get_data(bio));
    *count = channel->read(reinterpret_cast<uint8_t *>(buffer), size);
    BIO_clear_retry_flags(bio);
    if (*count == 0) {
        BIO_set_retry_read(bio);
    }
    return *count > 0 ? 1 : 0;
}

int write_channel(BIO *bio, const char *data, size_t size, size_t *count) noexcept
{
    try {
        auto *channel = static_cast<Channel *>(BIO_get_data(bio));
        channel->write(reinterpret_cast<const uint8_t *>(data), size);
        *count = size;
        return 1;
    } catch (const std::exception &) {
        return 0;
    }
}

Owned<BIO_METHOD, BIO_meth_free> make_channel_method()
{
    const auto control = [](BIO *, int command, long, void *) {
        return command == BIO_CTRL_FLUSH ? 1L : 0L;
    };
    Owned<BIO_METHOD, BIO_meth_free> method(BIO_meth_new(BIO_TYPE_SOURCE_SINK, "channel"));
    require(method && BIO_meth_set_read_ex(method.get(), read_channel) &&
                BIO_meth_set_write_ex(method.get(), write_channel) &&
                BIO_meth_set_ctrl(method.get(), control),
            "making a transport");
    return method;
}

void use_identity(SSL_CTX *context, Side side, const OpensslSetup &setup)
{
    if (const std::string &path = setup.keys[side]; !path.empty()) {
        require(SSL_CTX_use_certificate_chain_file(context, setup.certificates[side].c_str()) ==
                        1 &&
                    SSL_CTX_use_PrivateKey_file(context, path.c_str(), SSL_FILETYPE_PEM) == 1,
                path.c_str());
        return;
    }
    const Owned<EVP_PKEY, EVP_PKEY_free> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
    require(key &&
                SSL_CTX_use_certificate(context, self_sign(key.get(), host_names[side]).get()) ==
                    1 &&
                SSL_CTX_use_PrivateKey(context, key.get()) == 1,
            "making an identity");
}

// Both sides have this one suite and group, so no other can be negotiated.
void use_suite(SSL_CTX *context, const OpensslSetup &setup)
{
    const char *suite = setup.suite.c_str();
    const bool is_tls13 = setup.suite.rfind("TLS_", 0) == 0;
    const int version = is_tls13 ? TLS1_3_VERSION : TLS1_2_VERSION;
    require(SSL_CTX_set_min_proto_version(context, version) &&
                SSL_CTX_set_max_proto_version(context, version),
            "setting the version");
    if (!(is_tls13 ? SSL_CTX_set_ciphersuites : SSL_CTX_set_cipher_list)(context, suite)) {
        throw Unsupported("this OpenSSL does not offer " + setup.suite);
    }
    require(setup.group == "modp2048" ? SSL_CTX_set_dh_auto(context, 1)
                                      : SSL_CTX_set1_groups_list(context, setup.group.c_str()),
            setup.group.c_str());
}

Owned<SSL_CTX, SSL_CTX_free> make_context(Side side, const OpensslSetup &setup)
{
    Owned<SSL_CTX, SSL_CTX_free> owner(
        SSL_CTX_new(side == server_side ? TLS_server_method() : TLS_client_method()));
    SSL_CTX *context = owner.get();
    require(context && SSL_CTX_set_num_tickets(context, 0), "setting up");
    use_suite(context, setup);
    use_identity(context, side, setup);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    // By default OpenSSL rebuilds its own chain in every handshake, which would flatter us.
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    return owner;
}

class OpensslContender final : public Contender
{
public:
    explicit OpensslContender(const OpensslSetup &setup)
        : auth_(setup.auth), contexts_{make_context(client_side, setup),
                                       make_context(server_side, setup)}
    {
        if (auth_ == Auth::certificates_sent || auth_ == Auth::resumed) {
            throw UsageError("OpenSSL runs only pinned, CA and server-only handshakes here");
        }
        for (const Side side : both_sides) {
            transports_[side].reset(BIO_new(method_.get()));
            require(transports_[side] != nullptr, "making a transport");
            BIO_set_data(transports_[side].get(), &channel(side));
            BIO_set_init(transports_[side].get(), 1);
            if (authenticates(side)) {
                configure_trust(side, setup.ca);
            }
        }
    }

    std::string library() const override
    {
        return std::string("OpenSSL ") + OpenSSL_version(OPENSSL_VERSION_STRING);
    }

    void create(Side side) override
    {
        connections_[side].reset(SSL_new(contexts_[side].get()));
        SSL *ssl = connections_[side].get();
        BIO *transport = transports_[side].get();
        require(ssl && BIO_up_ref(transport), "SSL_new");
        SSL_set_bio(ssl, transport, transport);
        (side == server_side ? SSL_set_accept_state : SSL_set_connect_state)(ssl);
    }

    bool advance(Side side) override
    {
        return completed(side, SSL_do_handshake(connections_[side].get()), "handshake");
    }

    void destroy(Side side) override { connections_[side].reset(); }

    std::string conclude(Side side) override
    {
        const SSL *ssl = connections_[side].get();
        require((SSL_get0_peer_certificate(ssl) != nullptr) == authenticates(side) &&
                    SSL_get_verify_result(ssl) == X509_V_OK && !SSL_session_reused(ssl),
                "checking the handshake");
        return SSL_get_cipher_name(ssl);
    }

    void send_byte(Side side) override
    {
        require(SSL_write(connections_[side].get(), "", 1) == 1, "writing");
    }

    bool receive_byte(Side side) override
    {
        char byte = 0;
        return completed(side, SSL_read(connections_[side].get(), &byte, 1), "reading");
    }

private:
    bool authenticates(Side side) const
    {
        return side == client_side || auth_ != Auth::server_only;
    }

    bool completed(Side side, int result, const char *what) const
    {
        const SSL *ssl = connections_[side].get();
        require(result == 1 || SSL_get_error(ssl, result) == SSL_ERROR_WANT_READ, what);
        return result == 1;
    }

    void configure_trust(Side side, const std::string &ca)
    {
        SSL_CTX *context = contexts_[side].get();
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
        if (auth_ == Auth::ca) {
            X509_VERIFY_PARAM *checks = SSL_CTX_get0_param(context);
            require(SSL_CTX_load_verify_file(context, ca.c_str()) &&
                        X509_VERIFY_PARAM_set1_host(checks, host_names[other(side)], 0),
                    ca.c_str());
        } else {
            X509 *pin = SSL_CTX_get0_certificate(contexts_[other(side)].get());
            SSL_CTX_set_cert_verify_callback(context, verify_pin, pin);
        }
    }

    Auth auth_;
    Owned<BIO_METHOD, BIO_meth_free> method_ = make_channel_method();
    std::array<Owned<SSL_CTX, SSL_CTX_free>, 2> contexts_;
    std::array<Owned<BIO, BIO_free>, 2> transports_;
    std::array<Owned<SSL, SSL_free>, 2> connections_;
};

} // namespace

std::unique_ptr<Contender> make_openssl_contender(const OpensslSetup &setup)
{
    return std::make_unique<OpensslContender>(setup);
}

} // namespace app
