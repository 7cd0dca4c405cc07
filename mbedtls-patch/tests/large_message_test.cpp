// Handshake messages that span records: their limits, their memory and their fragments.
#include <utility>

#include "ake/ake15.h"
#include "expect.h"

namespace
{

// Watches this thread's calls to calloc(), which is how Mbed TLS allocates, while it exists.
class Allocations
{
public:
    Allocations() { current = this; }
    ~Allocations() { current = nullptr; }
    Allocations(const Allocations &) = delete;
    Allocations &operator=(const Allocations &) = delete;

    static inline thread_local Allocations *current;
    std::vector<size_t> sizes;
    std::map<void *, size_t> live;

    size_t count_at_least(size_t len) const
    {
        return std::count_if(sizes.begin(), sizes.end(), [&](size_t size) { return size >= len; });
    }
};

} // namespace

// The linker's --wrap option dictates these names.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" void *__real_calloc(size_t count, size_t size);
extern "C" void __real_free(void *block);
extern "C" void *__wrap_calloc(size_t count, size_t size);
extern "C" void __wrap_free(void *block);

void *__wrap_calloc(size_t count, size_t size)
{
    void *block = __real_calloc(count, size);
    if (Allocations *watch = Allocations::current) {
        watch->sizes.push_back(count * size);
        watch->live[block] = count * size;
    }
    return block;
}

void __wrap_free(void *block)
{
    if (Allocations *watch = Allocations::current) {
        watch->live.erase(block);
    }
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

namespace tls_test
{
namespace
{

constexpr size_t header = 4;
constexpr size_t default_cap = 12800 + 32768;
constexpr int offer = MBEDTLS_SSL_HS_SERVER_KEY_EXCHANGE;
constexpr int reply = MBEDTLS_SSL_HS_CLIENT_KEY_EXCHANGE;

Bytes sequence(const Bytes &contents, unsigned char tag = 0x30)
{
    return Bytes{tag, 0x83} + prefixed(3, contents);
}

// A certificate of exactly `len` bytes that no path uses: the CA's, with its signature stretched.
Bytes filler(size_t len)
{
    const mbedtls_x509_buf &signed_part = cast().ca->crt->tbs;
    Bytes start = Bytes(signed_part.p, signed_part.p + signed_part.len) +
                  from_hex("300a 0608 2a8648ce3d040302");
    return sequence(start + sequence(Bytes(len - start.size() - 10), 0x03));
}

// A fresh identity whose Certificate message, when pinned, has `len` bytes with its header.
IdentityPtr padded(const std::string &name, size_t len, const std::string &set = "ake2048")
{
    auto identity = unsigned_of(set, name);
    size_t fingerprint = ake15_set_hash_bytes(ake15_set_by_name(set.c_str()));
    Bytes der = filler(len - header - 3 - (3 + fingerprint) - 3);
    check(mbedtls_x509_crt_parse_der(identity->crt, der.data(), der.size()));
    return identity;
}

void expect_passes_both_ways(size_t len, const std::string &set = "ake2048")
{
    SCOPED_TRACE(set + ", " + std::to_string(len));
    auto server = padded("server.test", len, set), client = padded("client.test", len, set);
    for (bool choppy : {false, true}) {
        Pair pair;
        pair.client.choppy = pair.server.choppy = choppy;
        expect_connects(allow_weak_sets(pair.pin(server, client)), suite_of(set));
        for (Endpoint *end : {&pair.client, &pair.server}) {
            EXPECT_EQ(header + end->sent[certificate].size(), len);
            EXPECT_EQ(end->longest_record, std::min(len, max_record));
        }
    }
}

// Swaps the body of a message for one of `len` bytes with its header.
void expect_refused_unallocated(const std::string &set, bool by_client, int type, size_t len)
{
    SCOPED_TRACE(set + ", handshake type " + std::to_string(type));
    Pair pair;
    allow_weak_sets(pair.pin(unsigned_of(set, "server.test"), unsigned_of(set, "client.test")));
    std::optional<Allocations> watch;
    (by_client ? pair.client : pair.server).tamper[type] = [&](Bytes &body) {
        body.assign(len - header, 0);
        watch.emplace();
    };
    expect_refusal(pair, by_client ? pair.server : pair.client, "wrong_length", "decode_error");
    ASSERT_TRUE(watch);
    EXPECT_EQ(watch->count_at_least(len - header), watch->count_at_least(len + 1));
}

TEST(LargeMessage, PassesAroundTheSizeOfARecord)
{
    for (size_t len : {16383, 16384, 16385, 40000}) {
        expect_passes_both_ways(len);
    }
}

TEST(LargeMessage, EachSetPassesItsCapAndRefusesOneByteMore)
{
    for (size_t i = 0; const ake15_set *set = ake15_set_by_index(i); i++) {
        size_t cap = std::min<size_t>(ake15_public_key_bytes(set) + 32768, 81920);
        expect_passes_both_ways(cap, ake15_set_name(set));
        for (bool by_client : {false, true}) {
            expect_refused_unallocated(ake15_set_name(set), by_client, certificate, cap + 1);
        }
    }
}

TEST(LargeMessage, OtherMessagesGetNoMoreThanTheyNeed)
{
    expect_refused_unallocated("ake4096", false, offer, header + 28672 + 1);
    expect_refused_unallocated("ake4096", true, reply, header + 29184 + 1);
    expect_refused_unallocated("ake4096", false, MBEDTLS_SSL_HS_CERTIFICATE_REQUEST, 16385);
    expect_refused_unallocated("ake2048", false, MBEDTLS_SSL_HS_SERVER_HELLO_DONE, header + 1);
}

TEST(LargeMessage, AnAnnouncedLengthCostsAtMostTheCap)
{
    for (size_t len : {default_cap - header, default_cap - header + 1, size_t{0xffffff}}) {
        Pair pair;
        std::optional<Allocations> watch;
        pair.pin().client.tamper_record = [&](Bytes &record) {
            if (watch) {
                record.clear();
            } else if (record[5] == certificate) {
                record = from_hex("16 0303 0004 0b") +
                         Bytes{uint8_t(len >> 16), uint8_t(len >> 8), uint8_t(len)};
                watch.emplace();
            }
        };
        EXPECT_FALSE(pair.handshake());
        ASSERT_TRUE(watch);
        bool is_allowed = header + len <= default_cap;
        EXPECT_EQ(cause(pair.server), is_allowed ? "none" : "wrong_length");
        EXPECT_EQ(watch->count_at_least(max_record), is_allowed ? 1U : 0U);
        EXPECT_EQ(watch->count_at_least(default_cap), 0U);
    }
}

TEST(LargeMessage, ASenderKeepsToTheCap)
{
    Pair server, client;
    server.pin(padded("server.test", default_cap + 1), cast().client);
    expect_refusal(server, server.server, "own_chain_too_long", "internal_error");
    client.pin(cast().server, padded("client.test", default_cap + 1));
    expect_refusal(client, client.client, "own_chain_too_long", "internal_error");
}

TEST(LargeMessage, NoBufferOutlivesTheHandshake)
{
    auto server = unsigned_of("ake4096", "server.test");
    auto client = unsigned_of("ake4096", "client.test");
    Pair pair;
    pair.pin(server, client).client.ssl();
    pair.server.ssl();
    Allocations watch;
    ASSERT_TRUE(pair.handshake());
    EXPECT_GT(watch.count_at_least(max_record), 4U);
    // Not even for the peers' certificates, which the sessions share with the trust lists.
    ASSERT_FALSE(watch.live.empty());
    for (auto [block, size] : watch.live) {
        EXPECT_LT(size, 4096U);
    }
}

TEST(LargeMessage, MessagesThatFitARecordGetNoBuffer)
{
    Pair pair;
    pair.pin().client.ssl();
    pair.server.ssl();
    Allocations watch;
    ASSERT_TRUE(pair.handshake());
    // Only the reply, while it waits for its turn.
    EXPECT_EQ(watch.count_at_least(12800), 1U);
}

TEST(Fragments, KeepToANegotiatedLength)
{
    for (const char *set : {"ake2048", "ake4096"}) {
        auto server = signed_of(set, "server.test"), client = signed_of(set, "client.test");
        for (int code = MBEDTLS_SSL_MAX_FRAG_LEN_512; code <= MBEDTLS_SSL_MAX_FRAG_LEN_4096;
             code++) {
            Pair pair;
            pair.client.choppy = pair.server.choppy = code % 2 != 0;
            check(mbedtls_ssl_conf_max_frag_len(pair.client.conf, code));
            expect_connects(pair.certify(server, client), suite_of(set));
            EXPECT_EQ(pair.client.longest_record, size_t{256} << code);
            EXPECT_EQ(pair.server.longest_record, size_t{256} << code);
        }
    }
}

// Cuts what `end` sends from Certificate to the end of that flight into records of `len` bytes,
// whatever the bounds of the messages. `edit` may change the records.
void refragment(Endpoint &end, size_t len,
                const std::function<void(std::vector<Bytes> &)> &edit = {})
{
    end.tamper_record = [=, flight = Bytes(), is_over = false,
                         is_hello = true](Bytes &record) mutable {
        if (std::exchange(is_hello, false) || is_over) {
            return;
        }
        is_over =
            record[0] != MBEDTLS_SSL_MSG_HANDSHAKE || record == from_hex("16 0303 0004 0e000000");
        if (record[0] == MBEDTLS_SSL_MSG_HANDSHAKE) {
            flight.insert(flight.end(), record.begin() + 5, record.end());
            record.clear();
        }
        if (is_over) {
            std::vector<Bytes> records = records_of(flight, len);
            if (edit) {
                edit(records);
            }
            Bytes joined;
            for (const Bytes &next : records) {
                joined.insert(joined.end(), next.begin(), next.end());
            }
            record = joined + record;
        }
    };
}

TEST(Fragments, MayBeCutAnywhere)
{
    // Certificate has 42 bytes, so 43 to 45 split the next header, and 46 ends with it.
    for (size_t len : {1, 3, 43, 44, 45, 46, 5000, 16384}) {
        SCOPED_TRACE(len);
        Pair pair;
        refragment(pair.client, len);
        refragment(pair.server, len);
        expect_connects(pair.pin());
    }
    Pair large;
    refragment(large.client, max_record);
    refragment(large.server, max_record);
    expect_connects(large.pin(padded("server.test", 40000), padded("client.test", 32766)));
}

TEST(Fragments, NoOtherRecordMayComeBetween)
{
    const char *cases[][3] = {{"17 0303 0001 00", "bad_message", "unexpected_message"},
                              {"14 0303 0001 01", "bad_message", "unexpected_message"},
                              {"15 0303 0002 015a", "bad_message", "unexpected_message"},
                              {"16 0303 0000", "bad_message", "decode_error"},
                              {"15 0303 0002 0250", "peer_alert", "unknown"}};
    for (const auto &row : cases) {
        for (size_t len : {2, 5000}) {
            for (bool by_client : {false, true}) {
                SCOPED_TRACE(row[0]);
                Pair pair;
                refragment(by_client ? pair.client : pair.server, len, [&](auto &records) {
                    records.insert(records.begin() + 1, from_hex(row[0]));
                });
                EXPECT_FALSE(pair.pin().handshake());
                Endpoint &receiver = by_client ? pair.server : pair.client;
                EXPECT_EQ(cause(receiver), row[1]);
                EXPECT_STREQ(aketls_alert_name(aketls_ssl_get_alert_sent(receiver.ssl())), row[2]);
            }
        }
    }
}

TEST(Fragments, NothingMayFollowTheLastCleartextMessage)
{
    for (bool by_client : {false, true}) {
        Pair pair;
        refragment(by_client ? pair.client : pair.server, max_record, [](auto &records) {
            Bytes messages(records[0].begin() + 5, records[0].end());
            records = records_of(messages + from_hex("14 000000"), max_record);
        });
        EXPECT_FALSE(pair.pin().handshake());
        EXPECT_EQ(cause(by_client ? pair.server : pair.client), "bad_message");
    }
}

TEST(Fragments, ARecordMayNotExceed16KiB)
{
    Pair pair;
    refragment(pair.server, max_record + 1);
    EXPECT_FALSE(pair.pin(padded("server.test", 20000), cast().client).handshake());
    EXPECT_EQ(aketls_ssl_get_alert_sent(pair.client.ssl()), MBEDTLS_SSL_ALERT_MSG_DECODE_ERROR);
}

TEST(LargeOutput, StopsWhenTheSendCallbackTakesNothing)
{
    Pair pair;
    pair.pin(make_ake15("server.test", {}, "ake4096"), make_ake15("client.test", {}, "ake4096"));
    mbedtls_ssl_context *server = pair.server.ssl();

    ASSERT_EQ(mbedtls_ssl_handshake(pair.client.ssl()), MBEDTLS_ERR_SSL_WANT_READ);
    while (server->MBEDTLS_PRIVATE(state) != MBEDTLS_SSL_SERVER_KEY_EXCHANGE) {
        ASSERT_EQ(mbedtls_ssl_handshake_step(server), 0);
    }
    server->MBEDTLS_PRIVATE(f_send) = [](void *, const unsigned char *, size_t) { return 0; };
    EXPECT_EQ(mbedtls_ssl_handshake(server), MBEDTLS_ERR_SSL_CONN_EOF);
}

} // namespace
} // namespace tls_test
