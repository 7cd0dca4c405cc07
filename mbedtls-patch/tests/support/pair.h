// A client and a server joined in memory, with a tap on the wire.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "support/identity.h"

namespace tls_test
{

class Endpoint
{
public:
    // Default settings, but with MBEDTLS_SSL_VERIFY_REQUIRED.
    Endpoint(int role, int transport);

    // Call these, and change `conf`, before the first use of ssl().
    void own(const IdentityPtr &identity);
    void own(const IdentityPtr &certificate, const IdentityPtr &key);
    void trust(const IdentityPtr &identity);
    void trust(const Bytes &der);
    void limit_suites(std::vector<int> ids);

    mbedtls_ssl_context *ssl();
    int suite() { return mbedtls_ssl_get_ciphersuite_id_from_ssl(ssl()); }

    Owned<mbedtls_ssl_config, mbedtls_ssl_config_init, mbedtls_ssl_config_free> conf;
    const mbedtls_ssl_config *conf_in_use = conf; // may be set to another endpoint's
    Chain trusted;
    std::optional<std::string> hostname;
    std::function<void(mbedtls_ssl_context *)> before_set_up;

    // By handshake type: edits the body of a cleartext message on its way out.
    std::map<int, std::function<void(Bytes &)>> tamper;
    // Edits each record on its way out, header included, after `tamper`.
    std::function<void(Bytes &)> tamper_record;
    // Reads and writes are short, and every other one would block.
    bool choppy = false;

    int result = MBEDTLS_ERR_SSL_WANT_READ; // of the handshake
    std::map<int, Bytes> sent;              // cleartext bodies, by handshake type
    std::vector<int> record_types;          // of all that was sent
    size_t longest_record = 0;              // without its header
    size_t writes = 0;
    Bytes inbox;

private:
    friend class Pair;
    static int send(void *self, const unsigned char *data, size_t len);
    static int receive(void *self, unsigned char *data, size_t len);
    size_t allowance(size_t len);
    void collect_message(const Bytes &record);
    void emit(Bytes &record);

    std::function<void(const Bytes &)> deliver_;
    std::vector<IdentityPtr> identities_;
    std::vector<int> suites_;
    Bytes outbox_, message_;
    std::vector<Bytes> held_;
    bool blocked_ = false, encrypting_ = false, is_set_up_ = false;
    Owned<mbedtls_ssl_context, mbedtls_ssl_init, mbedtls_ssl_free> ssl_;
};

class Pair
{
public:
    // Neither side has an identity or trusts anyone. The client asks for "server.test".
    explicit Pair(int transport = MBEDTLS_SSL_TRANSPORT_STREAM);

    // Gives each side its identity and pins it on the other side.
    Pair &pin(const IdentityPtr &server_identity = cast().server,
              const IdentityPtr &client_identity = cast().client);
    // Gives each side its identity and has both trust the CA of cast().
    Pair &certify(const IdentityPtr &server_identity, const IdentityPtr &client_identity);
    // Has the client ask for TLS 1.3.
    Pair &tls13();

    // Runs both sides until neither can go on. True if both have finished.
    bool handshake();
    // True if application data arrives intact in both directions.
    bool exchange_data();
    size_t total_bytes() const;
    // Readies both contexts for another connection.
    void reset();

    Endpoint client, server;
    std::vector<size_t> flights; // the bytes of each run of records in one direction

private:
    const Endpoint *last_sender_ = nullptr;
};

// Replaces the body of one extension in a hello, or removes it. Appends it if it is absent.
void set_extension(Bytes &hello, int hello_type, int extension, const std::optional<Bytes> &body);
std::optional<Bytes> get_extension(const Bytes &hello, int hello_type, int extension);
std::vector<int> offered_suites(const Bytes &client_hello);

constexpr size_t max_record = 16384;
// Handshake records that carry `len` bytes each, but for the last.
std::vector<Bytes> records_of(const Bytes &messages, size_t len);

// The bytes behind their big-endian length of `width` bytes.
Bytes prefixed(size_t width, const Bytes &bytes);
Bytes operator+(Bytes left, const Bytes &right);

} // namespace tls_test
