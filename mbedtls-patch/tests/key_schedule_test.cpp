// Follows docs/protocol.md from the exchange to the records, with OpenSSL in place of Mbed TLS.
#include <openssl/evp.h>
#include <openssl/kdf.h>

#include <utility>

#include "ake/ake15.h"
#include "expect.h"

namespace tls_test
{
namespace
{

struct Suite {
    const char *set;
    const EVP_MD *hash;
    const EVP_CIPHER *cipher;
    size_t x25519_bytes = 0;
};

Bytes digest(const Suite &suite, const Bytes &data)
{
    Bytes output(EVP_MD_size(suite.hash));
    EXPECT_TRUE(EVP_Digest(data.data(), data.size(), output.data(), nullptr, suite.hash, nullptr));
    return output;
}

Bytes prf(const Suite &suite, const Bytes &secret, const std::string &label, const Bytes &seed,
          size_t len)
{
    Bytes input = Bytes(label.begin(), label.end()) + seed, output(len);
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_id(EVP_PKEY_TLS1_PRF, nullptr);
    EXPECT_TRUE(EVP_PKEY_derive_init(ctx) == 1 && EVP_PKEY_CTX_set_tls1_prf_md(ctx, suite.hash) &&
                EVP_PKEY_CTX_set1_tls1_prf_secret(ctx, secret.data(), int(secret.size())) &&
                EVP_PKEY_CTX_add1_tls1_prf_seed(ctx, input.data(), int(input.size())) &&
                EVP_PKEY_derive(ctx, output.data(), &len) == 1);
    EVP_PKEY_CTX_free(ctx);
    return output;
}

// The first record under a key, whose sequence number and explicit nonce are zero.
Bytes seal_finished(const Suite &suite, const Bytes &key, const Bytes &salt, const Bytes &message)
{
    Bytes nonce = salt + Bytes(8), associated = Bytes(8) + from_hex("16 0303 0010");
    Bytes sealed(message.size()), tag(16);
    int len;
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    EXPECT_TRUE(EVP_EncryptInit(ctx, suite.cipher, key.data(), nonce.data()) &&
                EVP_EncryptUpdate(ctx, nullptr, &len, associated.data(), int(associated.size())) &&
                EVP_EncryptUpdate(ctx, sealed.data(), &len, message.data(), int(message.size())) &&
                EVP_EncryptFinal(ctx, tag.data(), &len) &&
                EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_GCM_GET_TAG, int(tag.size()), tag.data()));
    EVP_CIPHER_CTX_free(ctx);
    return from_hex("16 0303") + prefixed(2, Bytes(8) + sealed + tag);
}

Bytes random_of(const Bytes &hello)
{
    return {&hello[2], &hello[34]};
}

Bytes x25519(const Bytes &secret, const Bytes &point)
{
    EVP_PKEY *own = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, secret.data(), 32);
    EVP_PKEY *peer = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, point.data(), 32);
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new(own, nullptr);
    Bytes shared(32);
    size_t len = shared.size();
    EXPECT_TRUE(EVP_PKEY_derive_init(ctx) == 1 && EVP_PKEY_derive_set_peer(ctx, peer) == 1 &&
                EVP_PKEY_derive(ctx, shared.data(), &len) == 1);
    EVP_PKEY_CTX_free(ctx);
    EVP_PKEY_free(own);
    EVP_PKEY_free(peer);
    return shared;
}

Bytes last_32(const Bytes &bytes)
{
    return {bytes.end() - 32, bytes.end()};
}

// Puts a point at the end of `reply`, and returns the hybrid's premaster secret.
Bytes mix(const Bytes &prefix, const Bytes &offer, Bytes &reply, const Bytes &server_key,
          const Bytes &client_key, const Bytes &ake15_key)
{
    const Bytes base = Bytes{9} + Bytes(31), ephemeral(32, 0x42), secret = last_32(client_key);
    const Bytes server_point = last_32(server_key);
    reply = Bytes(reply.begin(), reply.end() - 32) + x25519(ephemeral, base);
    return digest({nullptr, EVP_sha384(), nullptr},
                  prefix + offer + reply + server_point + x25519(secret, base) + ake15_key +
                      x25519(ephemeral, last_32(offer)) + x25519(ephemeral, server_point) +
                      x25519(secret, last_32(offer)));
}

// Answers the server's offer through the exchange's own API, and returns the premaster secret.
Bytes respond(const Suite &suite, Pair &pair, Identity &server_identity, Identity &client_identity,
              Bytes &reply)
{
    const ake15_set *set = ake15_set_by_name(suite.set);
    const mbedtls_x509_buf &raw = server_identity.crt->pk_raw;
    const Bytes der = key_der(client_identity), info(raw.p, raw.p + raw.len);
    const size_t extra = suite.x25519_bytes;
    size_t own_len = ake15_private_key_bytes(set), peer_len = ake15_public_key_bytes(set);
    ake15_private_key *own;
    ake15_public_key *peer;
    EXPECT_EQ(ake15_private_key_parse(&own, set, &der[der.size() - own_len - extra], own_len),
              AKE15_OK);
    EXPECT_EQ(ake15_public_key_parse(&peer, set, &info[info.size() - peer_len - extra], peer_len),
              AKE15_OK);

    Bytes server = digest(suite, server_identity.der()),
          client = digest(suite, client_identity.der());
    Bytes session =
        random_of(pair.client.sent[client_hello]) + random_of(pair.server.sent[server_hello]);
    ake15_binding binding = {server.data(),  server.size(),  client.data(), client.size(),
                             session.data(), session.size(), false};
    const Bytes &offer = pair.server.sent[MBEDTLS_SSL_HS_SERVER_KEY_EXCHANGE];
    Bytes premaster(AKE15_KEY_BYTES);
    EXPECT_EQ(ake15_respond(premaster.data(), reply.data(), reply.size() - extra, own, peer,
                            &binding, offer.data(), offer.size() - extra, test_random, nullptr),
              AKE15_OK);
    ake15_private_key_free(own);
    ake15_public_key_free(peer);
    if (extra == 0) {
        return premaster;
    }
    const std::string label = "aketls AKE15+X25519 v1";
    const Bytes kind = {0x80, static_cast<unsigned char>(ake15_set_id(set))};
    return mix(Bytes(label.begin(), label.end()) + kind + server + client + session, offer, reply,
               info, der, premaster);
}

Bytes finished_for(const Suite &suite, Pair &pair, const Bytes &premaster)
{
    Bytes transcript;
    auto append = [&](Endpoint &sender, std::initializer_list<unsigned char> types) {
        for (unsigned char type : types) {
            transcript = transcript + Bytes{type} + prefixed(3, sender.sent.at(type));
        }
    };
    append(pair.client, {client_hello});
    append(pair.server, {server_hello, certificate, MBEDTLS_SSL_HS_SERVER_KEY_EXCHANGE,
                         MBEDTLS_SSL_HS_CERTIFICATE_REQUEST, MBEDTLS_SSL_HS_SERVER_HELLO_DONE});
    append(pair.client, {certificate, MBEDTLS_SSL_HS_CLIENT_KEY_EXCHANGE});
    Bytes hash = digest(suite, transcript);

    Bytes master = prf(suite, premaster, "extended master secret", hash, 48);
    Bytes seed =
        random_of(pair.server.sent[server_hello]) + random_of(pair.client.sent[client_hello]);
    size_t key_len = EVP_CIPHER_key_length(suite.cipher);
    Bytes block = prf(suite, master, "key expansion", seed, 2 * key_len + 8);
    return seal_finished(suite, {&block[0], &block[key_len]},
                         {&block[2 * key_len], &block[2 * key_len + 4]},
                         from_hex("14 00000c") + prf(suite, master, "client finished", hash, 12));
}

void expect_independent_finished_accepted(const Suite &suite)
{
    const auto identity = [&](const char *name) {
        return suite.x25519_bytes > 0 ? make_hybrid(name, suite.set) : unsigned_of(suite.set, name);
    };
    auto server = identity("server.test"), client = identity("client.test");
    Pair pair;
    Bytes premaster;
    pair.client.tamper[MBEDTLS_SSL_HS_CLIENT_KEY_EXCHANGE] = [&](Bytes &reply) {
        premaster = respond(suite, pair, *server, *client, reply);
    };
    bool is_finished = false;
    pair.client.tamper_record = [&](Bytes &record) {
        bool is_change_cipher_spec = record[0] == MBEDTLS_SSL_MSG_CHANGE_CIPHER_SPEC;
        if (std::exchange(is_finished, is_change_cipher_spec)) {
            record = finished_for(suite, pair, premaster);
        }
    };
    pair.pin(server, client).handshake();
    EXPECT_EQ(pair.server.result, 0) << describe(pair.server);
    // The real client's reply was replaced, so it has other keys.
    EXPECT_EQ(cause(pair.client), "key_not_proven");
}

TEST(KeySchedule, TheServerAcceptsAnIndependentFinished)
{
    expect_independent_finished_accepted({"ake2048", EVP_sha256(), EVP_aes_128_gcm()});
    expect_independent_finished_accepted({"ake4096", EVP_sha384(), EVP_aes_256_gcm()});
}

TEST(KeySchedule, AHybridServerAcceptsAnIndependentFinished)
{
    expect_independent_finished_accepted({"ake2048", EVP_sha256(), EVP_aes_128_gcm(), 32});
    expect_independent_finished_accepted({"ake4096", EVP_sha384(), EVP_aes_256_gcm(), 32});
}

} // namespace
} // namespace tls_test
