// Record buffers that connections take in turn.
#include <array>

#include "expect.h"
#include "mbedtls/ssl_ticket.h"

namespace tls_test
{
namespace
{

bool has_buffers(Endpoint &end)
{
    return end.ssl()->MBEDTLS_PRIVATE(in_buf) != nullptr;
}

// The parameter says whether the client asks for TLS 1.3.
class SharedBuffers : public testing::TestWithParam<bool>
{
protected:
    ~SharedBuffers() override { aketls_buffers_free(&spare); }

    Pair &prepare(Pair &pair) const { return GetParam() ? pair.pin().tls13() : pair.pin(); }

    // Overwrites what is released, so that a context which still needed any of it fails.
    int in_turn(Endpoint &end, const std::function<int(mbedtls_ssl_context *)> &call)
    {
        check(aketls_ssl_acquire_buffers(end.ssl(), &spare));
        const int ret = call(end.ssl());
        aketls_ssl_release_buffers(end.ssl(), &spare);
        if (!has_buffers(end)) {
            for (unsigned char *buffer : {spare.MBEDTLS_PRIVATE(in), spare.MBEDTLS_PRIVATE(out)}) {
                left_behind.insert(left_behind.end(), buffer, buffer + 2000);
                std::fill_n(buffer, max_record, 0xa5);
            }
        }
        return ret;
    }

    // A side gets one record at a time, and then waits for the next.
    void shake_hands(Pair &pair)
    {
        for (int round = 0; round < 20000 && (pair.client.result | pair.server.result) != 0;
             round++) {
            for (Endpoint *end : {&pair.client, &pair.server}) {
                Bytes &inbox = end->inbox;
                const bool is_whole = !end->choppy && !inbox.empty();
                const size_t now = is_whole ? 5 + inbox[3] * 256 + inbox[4] : inbox.size();
                const Bytes later(inbox.begin() + static_cast<ptrdiff_t>(now), inbox.end());
                inbox.resize(now);
                end->result = in_turn(*end, mbedtls_ssl_handshake);
                inbox = inbox + later;
            }
        }
        ASSERT_EQ(pair.client.result | pair.server.result, 0)
            << describe(pair.client) << "; " << describe(pair.server);
    }

    void send(Endpoint &end, const Bytes &data)
    {
        const auto write = [&](auto *ssl) {
            return mbedtls_ssl_write(ssl, data.data(), data.size());
        };
        int ret = 0;
        while ((ret = in_turn(end, write)) == MBEDTLS_ERR_SSL_WANT_WRITE) {
        }
        EXPECT_EQ(ret, static_cast<int>(data.size()));
    }

    // Seven bytes at a time, until it has `size` or the input runs out.
    Bytes receive(Endpoint &end, size_t size)
    {
        Bytes data;
        std::array<unsigned char, 7> piece{};
        const auto read = [&](auto *ssl) {
            return mbedtls_ssl_read(ssl, piece.data(), piece.size());
        };
        for (int ret = 1; data.size() < size && (ret > 0 || !end.inbox.empty());) {
            ret = in_turn(end, read);
            check(ret == MBEDTLS_ERR_SSL_WANT_READ ? 0 : ret);
            data.insert(data.end(), piece.begin(), piece.begin() + std::max(ret, 0));
        }
        return data;
    }

    aketls_buffers spare{};
    Bytes left_behind;
    const Bytes secret = Bytes(100, 's');
};

TEST_P(SharedBuffers, ServeSeveralConnectionsAndKeepNoneOfTheirData)
{
    std::array<Pair, 2> pairs;
    for (Pair &pair : pairs) {
        shake_hands(prepare(pair));
    }
    // The counts of records read drift apart, and pass one byte's worth.
    for (size_t i = 0; i < 400; i++) {
        Pair &pair = pairs[i % 5 == 0];
        send(pair.client, secret);
        ASSERT_EQ(receive(pair.server, secret.size()), secret);
        send(pair.server, secret);
        ASSERT_EQ(receive(pair.client, secret.size()), secret);
        ASSERT_FALSE(has_buffers(pair.client) || has_buffers(pair.server));
    }
    EXPECT_FALSE(contains(left_behind, Bytes(7, 's')));
    EXPECT_TRUE(contains(left_behind, Bytes(7, 0xa5)));
    EXPECT_TRUE(aketls_ssl_is_ake15(pairs[0].client.ssl()));
}

TEST_P(SharedBuffers, StayWithPartOfARecordInEitherDirection)
{
    Pair pair;
    pair.client.choppy = pair.server.choppy = true;
    shake_hands(prepare(pair));
    const Bytes data(5000, 'd');
    send(pair.client, data);
    EXPECT_EQ(receive(pair.server, data.size()), data);
}

TEST_P(SharedBuffers, StayWithUnreadData)
{
    Pair pair;
    shake_hands(prepare(pair));
    send(pair.client, secret);
    EXPECT_EQ(receive(pair.server, 7).size(), 7U);
    EXPECT_TRUE(has_buffers(pair.server));
    EXPECT_EQ(receive(pair.server, 93), Bytes(93, 's'));
    EXPECT_FALSE(has_buffers(pair.server));
}

// Mbed TLS joins the pieces of a hello in the input buffer.
TEST_P(SharedBuffers, StayWithPartOfAHello)
{
    Pair pair;
    prepare(pair).client.tamper_record = [](Bytes &record) {
        if (record[0] == MBEDTLS_SSL_MSG_HANDSHAKE && record[5] == client_hello) {
            const Bytes message(record.begin() + 5, record.end());
            record.clear();
            for (const Bytes &piece : records_of(message, 50)) {
                record = record + piece;
            }
        }
    };
    shake_hands(pair);
}

// Between two steps, the server still points into the client's hello.
TEST_P(SharedBuffers, StayWithAMessageBetweenSteps)
{
    Pair pair;
    prepare(pair);
    for (int step = 0; step < 100; step++) {
        for (Endpoint *end : {&pair.client, &pair.server}) {
            if (!mbedtls_ssl_is_handshake_over(end->ssl())) {
                const int ret = in_turn(*end, mbedtls_ssl_handshake_step);
                ASSERT_TRUE(ret == 0 || ret == MBEDTLS_ERR_SSL_WANT_READ) << describe(*end);
            }
        }
    }
    send(pair.client, secret);
    EXPECT_EQ(receive(pair.server, secret.size()), secret);
}

// A hello is the first thing that a context writes, and must take nothing from what it overwrites.
TEST_P(SharedBuffers, AreTheOnesThatSetUpUsesAndLeaveNoTraceOnTheWire)
{
    Pair first, second;
    shake_hands(prepare(first));
    prepare(second);
    for (Endpoint *end : {&second.client, &second.server}) {
        in_turn(first.client, [](auto *) { return 0; });
        const unsigned char *const used = spare.MBEDTLS_PRIVATE(out);
        end->before_set_up = [&](auto *ssl) { check(aketls_ssl_acquire_buffers(ssl, &spare)); };
        end->tamper_record = [](Bytes &record) { EXPECT_FALSE(contains(record, Bytes(6, 0xa5))); };
        EXPECT_EQ(end->ssl()->MBEDTLS_PRIVATE(out_buf), used);
    }
    shake_hands(second);
}

TEST_P(SharedBuffers, CarryHybridsChainsAndACloseNotify)
{
    Pair pair;
    if (GetParam()) {
        pair.pin(make_hybrid("server.test"), make_hybrid("client.test")).tls13();
    } else {
        pair.certify(signed_of("ake4096", "server.test"), signed_of("ake4096", "client.test"));
    }
    shake_hands(pair);
    unsigned char byte = 0;
    EXPECT_EQ(in_turn(pair.client, mbedtls_ssl_close_notify), 0);
    EXPECT_EQ(in_turn(pair.server, [&](auto *ssl) { return mbedtls_ssl_read(ssl, &byte, 1); }),
              MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY);
    send(pair.server, secret);
    EXPECT_EQ(receive(pair.client, secret.size()), secret);
}

INSTANTIATE_TEST_SUITE_P(Forms, SharedBuffers, testing::Bool());

// Mbed TLS decrypts a ticket, and so a master secret, in its input buffer.
TEST(OwnBuffers, StayWithAServerThatUsesTickets)
{
    Pair pair;
    mbedtls_ssl_conf_session_tickets_cb(pair.server.conf, mbedtls_ssl_ticket_write,
                                        mbedtls_ssl_ticket_parse, nullptr);
    aketls_buffers spare{};
    aketls_ssl_release_buffers(pair.server.ssl(), &spare);
    EXPECT_TRUE(has_buffers(pair.server));
    aketls_ssl_release_buffers(pair.client.ssl(), &spare);
    EXPECT_FALSE(has_buffers(pair.client));
    aketls_buffers_free(&spare);
}

TEST(OwnBuffers, StayWithDtls)
{
    Pair pair(MBEDTLS_SSL_TRANSPORT_DATAGRAM);
    aketls_buffers spare{};
    aketls_ssl_release_buffers(pair.client.ssl(), &spare);
    EXPECT_TRUE(has_buffers(pair.client));
}

} // namespace
} // namespace tls_test
