// One TLS connection as a pure state machine: bytes in, bytes out, and no I/O.
#pragma once

#include "common/config.h"

#include <optional>

namespace app
{

// The records on their way to and from a session.
class Wire
{
public:
    // The session appends to this, and the transport takes it away.
    Bytes outgoing;

    void deliver(const uint8_t *data, size_t size);
    bool has_incoming() const { return taken_ < incoming_.size(); }

    // Counted as the session writes and reads them.
    uint64_t bytes_sent() const { return bytes_sent_; }
    uint64_t bytes_received() const { return bytes_received_; }

private:
    friend class Session;
    static int send(void *wire, const unsigned char *data, size_t size) noexcept;
    static int receive(void *wire, unsigned char *buffer, size_t size) noexcept;

    Bytes incoming_;
    size_t taken_ = 0;
    uint64_t bytes_sent_ = 0, bytes_received_ = 0;
};

struct Peer {
    std::string name; // not escaped
    std::string fingerprint;
};

// A failure is an Error that names the cause. Any alert for the peer is then in the wire, and only
// the const members may still be used.
class Session
{
public:
    // `config` and `wire` must outlive the session. A client passes the name that the server's
    // certificate must hold, and a server an empty one.
    Session(const Config &config, Wire &wire, const std::string &server_name);
    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;

    // Goes as far as the incoming bytes allow. Returns whether the peer is authenticated.
    bool handshake();

    // Returns 0 if it needs more incoming bytes, or if peer_closed().
    size_t read(uint8_t *buffer, size_t size);
    void write(const uint8_t *data, size_t size);

    // Sends close_notify. Reading goes on.
    void close();
    bool peer_closed() const { return peer_closed_; }

    // These four need established().
    bool established() const { return established_; }
    Peer peer() const;
    const char *suite() const;
    const char *set() const;
    bool is_hybrid() const;

    // The certificate that verification refused, if any. It proves nothing about who sent it.
    const std::optional<Peer> &refused_peer() const { return refused_peer_; }

private:
    static int verify(void *session, mbedtls_x509_crt *certificate, int depth,
                      uint32_t *flags) noexcept;
    std::string describe_failure(int code) const;

    const Config &config_;
    Handle<mbedtls_ssl_context, mbedtls_ssl_init, mbedtls_ssl_free> ssl_;
    std::optional<Peer> refused_peer_;
    bool established_ = false;
    bool peer_closed_ = false;
};

} // namespace app
