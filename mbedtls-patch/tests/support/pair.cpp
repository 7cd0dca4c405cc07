#include "support/pair.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tls_test
{
namespace
{

constexpr size_t record_header = 5, message_header = 4;

size_t number_at(const Bytes &bytes, size_t offset)
{
    return bytes.at(offset) * 256 + bytes.at(offset + 1);
}

Bytes slice(const Bytes &bytes, size_t from, size_t to)
{
    return {bytes.data() + from, bytes.data() + to};
}

bool is_waiting(int ret)
{
    return ret == MBEDTLS_ERR_SSL_WANT_READ || ret == MBEDTLS_ERR_SSL_WANT_WRITE;
}

size_t suites_offset(const Bytes &hello)
{
    return 35 + hello.at(34);
}

size_t extensions_offset(const Bytes &hello, int hello_type)
{
    size_t offset = suites_offset(hello);
    if (hello_type == MBEDTLS_SSL_HS_SERVER_HELLO) {
        return offset + 3;
    }
    offset += 2 + number_at(hello, offset);
    return offset + 1 + hello.at(offset);
}

// Where the extension starts and ends. Both are the hello's end if it is absent.
std::pair<size_t, size_t> find_extension(const Bytes &hello, int hello_type, int extension)
{
    for (size_t at = extensions_offset(hello, hello_type) + 2; at < hello.size();) {
        size_t end = at + 4 + number_at(hello, at + 2);
        if (number_at(hello, at) == static_cast<size_t>(extension)) {
            return {at, end};
        }
        at = end;
    }
    return {hello.size(), hello.size()};
}

bool transfer(Endpoint &from, Endpoint &to)
{
    const Bytes message = {'h', 'e', 'l', 'l', 'o'};
    int ret;
    do {
        ret = mbedtls_ssl_write(from.ssl(), message.data(), message.size());
    } while (ret == MBEDTLS_ERR_SSL_WANT_WRITE);
    Bytes got(message.size());
    do {
        ret = mbedtls_ssl_read(to.ssl(), got.data(), got.size());
    } while (is_waiting(ret) && !to.inbox.empty());
    return ret > 0 && got == message;
}

} // namespace

Endpoint::Endpoint(int role, int transport)
{
    check(mbedtls_ssl_config_defaults(conf, role, transport, MBEDTLS_SSL_PRESET_DEFAULT));
    mbedtls_ssl_conf_rng(conf, test_random, nullptr);
    mbedtls_ssl_conf_authmode(conf, MBEDTLS_SSL_VERIFY_REQUIRED);
}

void Endpoint::own(const IdentityPtr &identity)
{
    own(identity, identity);
}

void Endpoint::own(const IdentityPtr &certificate, const IdentityPtr &key)
{
    identities_.insert(identities_.end(), {certificate, key});
    check(mbedtls_ssl_conf_own_cert(conf, certificate->crt, key->key));
}

void Endpoint::trust(const IdentityPtr &identity)
{
    trust(identity->der());
}

void Endpoint::trust(const Bytes &der)
{
    check(mbedtls_x509_crt_parse_der(trusted, der.data(), der.size()));
    mbedtls_ssl_conf_ca_chain(conf, trusted, nullptr);
}

void Endpoint::limit_suites(std::vector<int> ids)
{
    suites_ = std::move(ids);
    suites_.push_back(0);
    mbedtls_ssl_conf_ciphersuites(conf, suites_.data());
}

mbedtls_ssl_context *Endpoint::ssl()
{
    if (!is_set_up_) {
        is_set_up_ = true;
        if (before_set_up) {
            before_set_up(ssl_);
        }
        check(mbedtls_ssl_setup(ssl_, conf_in_use));
        mbedtls_ssl_set_bio(ssl_, this, send, receive, nullptr);
        // DTLS insists on a timer. This one never expires.
        mbedtls_ssl_set_timer_cb(
            ssl_, nullptr, [](void *, uint32_t, uint32_t) {}, [](void *) { return 0; });
        if (hostname) {
            check(mbedtls_ssl_set_hostname(ssl_, hostname->c_str()));
        }
    }
    return ssl_;
}

size_t Endpoint::allowance(size_t len)
{
    if (!choppy) {
        return len;
    }
    blocked_ = !blocked_;
    unsigned char draw;
    test_random(nullptr, &draw, 1);
    return blocked_ ? 0 : std::min<size_t>(len, 1 + draw % 4 * draw);
}

// Holds records back until their message is whole. Relies on the library, which starts a record
// for each message.
void Endpoint::collect_message(const Bytes &record)
{
    held_.push_back(record);
    message_.insert(message_.end(), record.begin() + record_header, record.end());
    if (message_.size() <
        message_header + size_t{message_.at(1)} * 65536 + number_at(message_, 2)) {
        return;
    }
    unsigned char type = message_[0];
    Bytes body = slice(message_, message_header, message_.size());
    if (auto edit = tamper.find(type); edit != tamper.end()) {
        edit->second(body);
        held_ = records_of(Bytes{type} + prefixed(3, body), max_record);
    }
    sent[type] = body;
    message_.clear();
    for (Bytes &held : std::exchange(held_, {})) {
        emit(held);
    }
}

void Endpoint::emit(Bytes &record)
{
    if (tamper_record) {
        tamper_record(record);
    }
    deliver_(record);
}

int Endpoint::send(void *self, const unsigned char *data, size_t len)
{
    auto &end = *static_cast<Endpoint *>(self);
    len = end.allowance(len);
    if (len == 0) {
        return MBEDTLS_ERR_SSL_WANT_WRITE;
    }
    end.writes++;
    if (end.conf->MBEDTLS_PRIVATE(transport) == MBEDTLS_SSL_TRANSPORT_DATAGRAM) {
        end.deliver_({data, data + len});
        return static_cast<int>(len);
    }

    Bytes &outbox = end.outbox_;
    outbox.insert(outbox.end(), data, data + len);
    while (outbox.size() >= record_header &&
           outbox.size() >= record_header + number_at(outbox, 3)) {
        Bytes record = slice(outbox, 0, record_header + number_at(outbox, 3));
        outbox = slice(outbox, record.size(), outbox.size());
        end.record_types.push_back(record[0]);
        end.longest_record = std::max(end.longest_record, record.size() - record_header);
        end.encrypting_ |= record[0] == MBEDTLS_SSL_MSG_CHANGE_CIPHER_SPEC;
        if (record[0] == MBEDTLS_SSL_MSG_HANDSHAKE && !end.encrypting_) {
            end.collect_message(record);
        } else {
            end.emit(record);
        }
    }
    return static_cast<int>(len);
}

int Endpoint::receive(void *self, unsigned char *data, size_t len)
{
    auto &end = *static_cast<Endpoint *>(self);
    len = end.allowance(std::min(len, end.inbox.size()));
    if (len == 0) {
        return MBEDTLS_ERR_SSL_WANT_READ;
    }
    std::copy_n(end.inbox.begin(), len, data);
    end.inbox.erase(end.inbox.begin(), end.inbox.begin() + static_cast<ptrdiff_t>(len));
    return static_cast<int>(len);
}

Pair::Pair(int transport)
    : client(MBEDTLS_SSL_IS_CLIENT, transport), server(MBEDTLS_SSL_IS_SERVER, transport)
{
    client.hostname = "server.test";
    for (Endpoint *from : {&client, &server}) {
        from->deliver_ = [this, from](const Bytes &record) {
            if (last_sender_ != from) {
                flights.push_back(0);
            }
            last_sender_ = from;
            flights.back() += record.size();
            Bytes &inbox = (from == &client ? server : client).inbox;
            inbox.insert(inbox.end(), record.begin(), record.end());
        };
    }
}

Pair &Pair::pin(const IdentityPtr &server_identity, const IdentityPtr &client_identity)
{
    server.own(server_identity);
    client.own(client_identity);
    server.trust(client_identity);
    client.trust(server_identity);
    return *this;
}

Pair &Pair::certify(const IdentityPtr &server_identity, const IdentityPtr &client_identity)
{
    server.own(server_identity);
    client.own(client_identity);
    server.trust(cast().ca);
    client.trust(cast().ca);
    return *this;
}

Pair &Pair::tls13()
{
    mbedtls_ssl_conf_min_tls_version(client.conf, MBEDTLS_SSL_VERSION_TLS1_3);
    return *this;
}

bool Pair::handshake()
{
    size_t before;
    do {
        before = total_bytes();
        for (Endpoint *end : {&client, &server}) {
            for (bool again = is_waiting(end->result); again;) {
                end->result = mbedtls_ssl_handshake(end->ssl());
                again = end->result == MBEDTLS_ERR_SSL_WANT_WRITE ||
                        (end->result == MBEDTLS_ERR_SSL_WANT_READ && !end->inbox.empty());
            }
        }
    } while (total_bytes() != before);
    return client.result == 0 && server.result == 0;
}

bool Pair::exchange_data()
{
    return transfer(client, server) && transfer(server, client);
}

void Pair::reset()
{
    for (Endpoint *end : {&client, &server}) {
        check(mbedtls_ssl_session_reset(end->ssl()));
        end->result = MBEDTLS_ERR_SSL_WANT_READ;
        end->encrypting_ = false;
        end->inbox.clear();
        end->record_types.clear();
    }
}

size_t Pair::total_bytes() const
{
    return std::accumulate(flights.begin(), flights.end(), size_t{0});
}

void set_extension(Bytes &hello, int hello_type, int extension, const std::optional<Bytes> &body)
{
    size_t list = extensions_offset(hello, hello_type);
    auto [start, end] = find_extension(hello, hello_type, extension);
    Bytes entry;
    if (body) {
        Bytes type = {static_cast<unsigned char>(extension >> 8),
                      static_cast<unsigned char>(extension)};
        entry = type + prefixed(2, *body);
    }
    hello = slice(hello, 0, list) +
            prefixed(2, slice(hello, list + 2, start) + entry + slice(hello, end, hello.size()));
}

std::optional<Bytes> get_extension(const Bytes &hello, int hello_type, int extension)
{
    auto [start, end] = find_extension(hello, hello_type, extension);
    return start == end ? std::nullopt : std::optional(slice(hello, start + 4, end));
}

std::vector<int> offered_suites(const Bytes &client_hello)
{
    size_t list = suites_offset(client_hello);
    std::vector<int> ids;
    for (size_t i = 0; i < number_at(client_hello, list); i += 2) {
        ids.push_back(static_cast<int>(number_at(client_hello, list + 2 + i)));
    }
    return ids;
}

std::vector<Bytes> records_of(const Bytes &messages, size_t len)
{
    std::vector<Bytes> records;
    for (size_t at = 0; at < messages.size(); at += len) {
        records.push_back(Bytes{MBEDTLS_SSL_MSG_HANDSHAKE, 3, 3} +
                          prefixed(2, slice(messages, at, std::min(at + len, messages.size()))));
    }
    return records;
}

Bytes prefixed(size_t width, const Bytes &bytes)
{
    Bytes length;
    for (size_t i = width; i-- > 0;) {
        length.push_back(bytes.size() >> (8 * i));
    }
    return length + bytes;
}

Bytes operator+(Bytes left, const Bytes &right)
{
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

} // namespace tls_test
