// One TLS connection as a pure state machine: bytes in, bytes out, and no I/O.
#pragma once

#include "aketls/tls/config.h"
#include "aketls/tls/wire.h"

#include <optional>

namespace app
{

struct Peer {
    std::string name; // not escaped
    std::string fingerprint;
    const char *set = "";
    bool is_hybrid = false;
};

// A failure is an Error that names the cause. Any alert for the peer is then in the wire, the
// session cannot be resumed, and only the const members may still be used.
class Session
{
public:
    // Whether a session passes its record buffers to its thread's others between records. It then
    // needs memory to hold part of one.
    enum class Buffers { shared, own };

    // A client passes the name that the server's certificate must hold, and a server an empty one.
    Session(std::shared_ptr<const Config> config, const std::string &server_name, Buffers buffers);
    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;

    Wire wire;

    void export_keys(mbedtls_ssl_export_keys_t *record, void *context);

    // Goes as far as the incoming bytes allow. Once the peer is authenticated, the session lets go
    // of the keys and the trust.
    void handshake();
    bool established() const { return established_; }

    // Returns 0 if it needs more incoming bytes, or if peer_closed().
    size_t read(uint8_t *buffer, size_t size);
    void write(const uint8_t *data, size_t size);
    // The most data that one record holds.
    size_t record_bytes() const { return record_bytes_; }

    // Sends close_notify. Reading goes on.
    void close();
    bool peer_closed() const { return peer_closed_; }

    bool has_failed() const { return has_failed_; }
    // A stable word for why the handshake failed, or for the transport if it did not.
    const char *failure_cause() const;
    // Whom the failed handshake refused, if anyone. It proves nothing about who was there, and has
    // no name if only a fingerprint came.
    std::optional<Peer> refused_peer() const;

    // These need established().
    bool resumed() const;
    const Peer &peer() const { return peer_; }
    const mbedtls_x509_crt &peer_chain() const { return *peer_chain_; }
    const char *suite() const;
    // TLSv1.2 or TLSv1.3.
    const char *version() const;
    bool is_tls13() const;

    // So do these, which another thread may call while the session carries data.
    // Whether `config`, of the same role, would accept the peer now.
    bool is_trusted_by(const Config &config) const;
    // Equal for two sessions exactly if their peers presented the same certificates.
    std::string peer_chain_id() const;

private:
    static int verify(void *session, mbedtls_x509_crt *certificate, int depth,
                      uint32_t *flags) noexcept;
    void acquire_buffers();
    void release_buffers();
    void settle();
    [[noreturn]] void fail(const std::string &message);
    std::string describe_failure(int code) const;
    bool is_client() const { return !server_name_.empty(); }

    std::shared_ptr<const Config> config_;
    std::shared_ptr<const Config::Core> core_;
    std::string server_name_;
    Buffers buffers_;
    Handle<mbedtls_ssl_context, mbedtls_ssl_init, mbedtls_ssl_free> ssl_;
    Peer peer_; // until established, only what was claimed
    const mbedtls_x509_crt *peer_chain_ = nullptr;
    size_t record_bytes_ = 0;
    bool established_ = false, peer_closed_ = false, has_failed_ = false;
};

} // namespace app
