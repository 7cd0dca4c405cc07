#include "aketls/tls/session.h"

#include "common/certificate.h"
#include "common/error.h"
#include "common/text.h"

#include <aketls/trust.h>

#include <algorithm>
#include <array>
#include <new>

namespace app
{
namespace
{

using SavedSession =
    Handle<mbedtls_ssl_session, mbedtls_ssl_session_init, mbedtls_ssl_session_free>;

// A client's configuration is for one server, so its cache needs one key.
constexpr const char *latest_session = "";

struct SpareBuffers {
    ~SpareBuffers() { aketls_buffers_free(&pair); }
    aketls_buffers pair{};
};
thread_local SpareBuffers spare;

Peer peer_in(const mbedtls_x509_crt &certificate)
{
    return {name_of(certificate), fingerprint_of(certificate),
            aketls_pk_get_set_name(&certificate.pk), aketls_pk_is_hybrid(&certificate.pk) != 0};
}

const char *remedy_for(aketls_cause cause)
{
    switch (cause) {
    case AKETLS_CAUSE_UNKNOWN_PEER:
        return "; to trust it, add its certificate to --trust";
    case AKETLS_CAUSE_WRONG_NAME:
        return "; give the expected one with --name";
    case AKETLS_CAUSE_NAME_NOT_ALLOWED:
        return "; to admit it, add one of its names to --allow";
    case AKETLS_CAUSE_REVOKED:
        return "; see --deny and --crl";
    case AKETLS_CAUSE_NO_COMMON_VERSION:
    case AKETLS_CAUSE_SET_NEEDS_TLS12:
        return "; see --tls";
    case AKETLS_CAUSE_TLS13_DECLINED:
    case AKETLS_CAUSE_NO_PIN:
        return "; see --tls and --trust";
    default:
        return "";
    }
}

} // namespace

Session::Session(std::shared_ptr<const Config> config, const std::string &server_name,
                 Buffers buffers)
    : config_(std::move(config)), core_(config_->core()), server_name_(server_name),
      buffers_(buffers)
{
    acquire_buffers();
    if (mbedtls_ssl_setup(ssl_.get(), core_->ssl.get()) != 0) {
        throw std::bad_alloc();
    }
    mbedtls_ssl_set_bio(ssl_.get(), &wire, Wire::send, Wire::receive, nullptr);
    mbedtls_ssl_set_verify(ssl_.get(), verify, this);
    if (is_client() && mbedtls_ssl_set_hostname(ssl_.get(), server_name.c_str()) != 0) {
        throw Error(quote(server_name) + " cannot be a server's name");
    }
    if (is_client() && core_->cache) {
        const SavedSession saved;
        if (core_->cache->load(latest_session, *saved)) {
            check(mbedtls_ssl_set_session(ssl_.get(), saved.get()), "cannot resume a session");
        }
    }
}

void Session::export_keys(mbedtls_ssl_export_keys_t *record, void *context)
{
    mbedtls_ssl_set_export_keys_cb(ssl_.get(), record, context);
}

void Session::handshake()
{
    acquire_buffers();
    const int result = mbedtls_ssl_handshake(ssl_.get());
    if (result == 0) {
        settle();
    } else if (result == MBEDTLS_ERR_SSL_ALLOC_FAILED) {
        throw std::bad_alloc();
    } else if (result != MBEDTLS_ERR_SSL_WANT_READ) {
        fail("handshake failed: " + describe_failure(result));
    }
    release_buffers();
}

void Session::settle()
{
    if (is_client() && core_->cache && !resumed() && !is_tls13()) {
        const SavedSession saved;
        check(mbedtls_ssl_get_session(ssl_.get(), saved.get()), "cannot save the session");
        core_->cache->store(latest_session, *saved);
    }
    const int payload = mbedtls_ssl_get_max_out_record_payload(ssl_.get());
    check(std::min(payload, 0), "cannot size the records");
    // A TLS 1.3 record spends one byte of that on its type.
    record_bytes_ =
        static_cast<size_t>(std::min(payload, MBEDTLS_SSL_OUT_CONTENT_LEN - is_tls13()));

    // Unless it is a pin's, the parsed key is half of an idle connection's memory. The structure is
    // this session's own, and AKE15 never renegotiates.
    peer_chain_ = mbedtls_ssl_get_peer_cert(ssl_.get());
    peer_ = peer_in(*peer_chain_);
    mbedtls_pk_free(&const_cast<mbedtls_x509_crt *>(peer_chain_)->pk);
    config_.reset();
    established_ = true;
}

size_t Session::read(uint8_t *buffer, size_t size)
{
    if (peer_closed_ || (wire.unread_size_ == 0 && mbedtls_ssl_check_pending(ssl_.get()) == 0)) {
        return 0;
    }
    acquire_buffers();
    int result = 0;
    // Zero is an empty record here: the wire never reports an end.
    while (result == 0) {
        result = mbedtls_ssl_read(ssl_.get(), buffer, size);
    }
    peer_closed_ = result == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY;
    if (result < 0 && result != MBEDTLS_ERR_SSL_WANT_READ && !peer_closed_) {
        fail("cannot read from the peer: " + describe_code(result));
    }
    release_buffers();
    return static_cast<size_t>(std::max(result, 0));
}

void Session::write(const uint8_t *data, size_t size)
{
    acquire_buffers();
    while (size > 0) {
        const int result = mbedtls_ssl_write(ssl_.get(), data, size);
        check(std::min(result, 0), "cannot write to the peer");
        data += result;
        size -= static_cast<size_t>(result);
    }
    release_buffers();
}

void Session::close()
{
    acquire_buffers();
    check(mbedtls_ssl_close_notify(ssl_.get()), "cannot close the connection");
    release_buffers();
}

void Session::acquire_buffers()
{
    while (buffers_ == Buffers::shared &&
           aketls_ssl_acquire_buffers(ssl_.get(), &spare.pair) != 0) {
        // As `new` does, so that the memory reserve serves this too.
        const std::new_handler make_room = std::get_new_handler();
        if (make_room == nullptr) {
            throw std::bad_alloc();
        }
        make_room();
    }
}

// A failure skips this, so whatever it left in them is wiped with the session.
void Session::release_buffers()
{
    if (buffers_ == Buffers::shared) {
        aketls_ssl_release_buffers(ssl_.get(), &spare.pair);
    }
}

const char *Session::failure_cause() const
{
    const aketls_cause cause = aketls_ssl_get_cause(ssl_.get());
    return aketls_cause_name(cause == AKETLS_CAUSE_NONE ? AKETLS_CAUSE_CONNECTION_LOST : cause);
}

std::optional<Peer> Session::refused_peer() const
{
    // The causes from the peer's certificate up to its proof of the key.
    const aketls_cause cause = aketls_ssl_get_cause(ssl_.get());
    if (cause < AKETLS_CAUSE_UNKNOWN_PEER || cause > AKETLS_CAUSE_KEY_NOT_PROVEN) {
        return std::nullopt;
    }
    if (!peer_.fingerprint.empty()) {
        return peer_;
    }
    Fingerprint claimed{};
    if (aketls_ssl_get_claimed_fingerprint(ssl_.get(), claimed.data()) != 0) {
        return Peer{"", to_hex(claimed.data(), claimed.size())};
    }
    return std::nullopt;
}

bool Session::resumed() const
{
    return aketls_ssl_was_resumed(ssl_.get()) != 0;
}

const char *Session::suite() const
{
    return mbedtls_ssl_get_ciphersuite(ssl_.get());
}

const char *Session::version() const
{
    return mbedtls_ssl_get_version(ssl_.get());
}

bool Session::is_tls13() const
{
    return mbedtls_ssl_get_version_number(ssl_.get()) == MBEDTLS_SSL_VERSION_TLS1_3;
}

bool Session::is_trusted_by(const Config &config) const
{
    // Parsed anew, since settle() has freed the key.
    const Certificates chain;
    for (const mbedtls_x509_crt *link = peer_chain_; link != nullptr; link = link->next) {
        if (mbedtls_x509_crt_parse_der_nocopy(chain.get(), link->raw.p, link->raw.len) != 0) {
            return false;
        }
    }
    uint32_t flags = 0;
    return aketls_verify_peer(&flags, config.core()->ssl.get(), chain.get(),
                              is_client() ? server_name_.c_str() : nullptr) == 0;
}

std::string Session::peer_chain_id() const
{
    std::string id = peer_.fingerprint;
    for (const mbedtls_x509_crt *link = peer_chain_->next; link != nullptr; link = link->next) {
        id += fingerprint_of(*link);
    }
    return id;
}

// A policy refuses after this call, so every leaf is noted.
int Session::verify(void *session, mbedtls_x509_crt *certificate, int depth, uint32_t *) noexcept
{
    try {
        if (depth == 0) {
            static_cast<Session *>(session)->peer_ = peer_in(*certificate);
        }
        return 0;
    } catch (const std::exception &) {
        return MBEDTLS_ERR_X509_FATAL_ERROR;
    }
}

// RFC 5246, section 7.2.2: a session that has had a fatal alert must not be resumed.
void Session::fail(const std::string &message)
{
    has_failed_ = true;
    if (core_->cache) {
        std::array<unsigned char, AKETLS_SESSION_ID_SIZE> id{};
        const size_t size = aketls_ssl_get_session_id(ssl_.get(), id.data());
        core_->cache->forget(is_client() ? latest_session
                                         : std::string(id.data(), id.data() + size));
    }
    throw Error(message);
}

std::string Session::describe_failure(int code) const
{
    const aketls_cause cause = aketls_ssl_get_cause(ssl_.get());
    if (cause == AKETLS_CAUSE_OTHER) {
        return describe_code(code);
    }
    std::array<char, AKETLS_DESCRIPTION_SIZE> text{};
    aketls_ssl_describe_failure(ssl_.get(), text.data(), text.size());
    const bool is_not_pinned =
        is_client() && is_tls13() &&
        aketls_ssl_get_alert_received(ssl_.get()) == MBEDTLS_SSL_ALERT_MSG_UNKNOWN_CA;
    return text.data() +
           std::string(is_not_pinned ? "; see --tls and the server's --trust" : remedy_for(cause));
}

} // namespace app
