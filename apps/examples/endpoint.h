/* What the example client and server share: one end of a mutually authenticated connection.
 *
 * Nothing here is special to aketls. These are the calls of any Mbed TLS program; the AKE15 key
 * that they load is what selects the post-quantum suite. */
#ifndef ENDPOINT_H
#define ENDPOINT_H

#include <mbedtls/ctr_drbg.h>
#include <mbedtls/entropy.h>
#include <mbedtls/error.h>
#include <mbedtls/net_sockets.h>
#include <mbedtls/ssl.h>

#include <stdbool.h>
#include <stdio.h>

#define LOOPBACK "127.0.0.1"
#define READ_TIMEOUT_MS 10000

typedef struct {
    mbedtls_entropy_context entropy;
    mbedtls_ctr_drbg_context random;
    mbedtls_pk_context key;
    mbedtls_x509_crt certificate, trusted;
    mbedtls_ssl_config config;
    mbedtls_ssl_context ssl;
    mbedtls_net_context socket;
} endpoint;

/* Whether an Mbed TLS call returned 0. If not, says why. */
static bool ok(int ret, const char *what)
{
    char cause[200];

    if (ret != 0) {
        mbedtls_strerror(ret, cause, sizeof cause);
        fprintf(stderr, "%s: %s\n", what, cause);
    }
    return ret == 0;
}

/* Call endpoint_free afterwards, whatever the result. */
static bool endpoint_setup(endpoint *e, int role, const char *key_file, const char *cert_file,
                           const char *trust_file)
{
    mbedtls_entropy_init(&e->entropy);
    mbedtls_ctr_drbg_init(&e->random);
    mbedtls_pk_init(&e->key);
    mbedtls_x509_crt_init(&e->certificate);
    mbedtls_x509_crt_init(&e->trusted);
    mbedtls_ssl_config_init(&e->config);
    mbedtls_ssl_init(&e->ssl);
    mbedtls_net_init(&e->socket);

    if (!ok(mbedtls_ctr_drbg_seed(&e->random, mbedtls_entropy_func, &e->entropy, NULL, 0),
            "seeding") ||
        !ok(mbedtls_pk_parse_keyfile(&e->key, key_file, NULL, mbedtls_ctr_drbg_random, &e->random),
            key_file) ||
        !ok(mbedtls_x509_crt_parse_file(&e->certificate, cert_file), cert_file) ||
        !ok(mbedtls_x509_crt_parse_file(&e->trusted, trust_file), trust_file) ||
        !ok(mbedtls_ssl_config_defaults(&e->config, role, MBEDTLS_SSL_TRANSPORT_STREAM,
                                        MBEDTLS_SSL_PRESET_DEFAULT),
            "configuring")) {
        return false;
    }
    mbedtls_ssl_conf_rng(&e->config, mbedtls_ctr_drbg_random, &e->random);
    mbedtls_ssl_conf_read_timeout(&e->config, READ_TIMEOUT_MS);

    /* The peer's own certificate in the list of CAs is a pin. */
    mbedtls_ssl_conf_ca_chain(&e->config, &e->trusted, NULL);
    /* A server must ask for this too: the suite has no anonymous client. */
    mbedtls_ssl_conf_authmode(&e->config, MBEDTLS_SSL_VERIFY_REQUIRED);

    return ok(mbedtls_ssl_conf_own_cert(&e->config, &e->certificate, &e->key), cert_file);
}

/* `e->socket` is connected, and `e->config` may no longer change. A server passes no name. */
static bool endpoint_handshake(endpoint *e, const char *server_name)
{
    char peer[300];

    mbedtls_ssl_set_bio(&e->ssl, &e->socket, mbedtls_net_send, NULL, mbedtls_net_recv_timeout);
    if (!ok(mbedtls_ssl_setup(&e->ssl, &e->config), "configuring") ||
        (server_name && !ok(mbedtls_ssl_set_hostname(&e->ssl, server_name), server_name)) ||
        !ok(mbedtls_ssl_handshake(&e->ssl), "handshake")) {
        return false;
    }
    if (mbedtls_x509_dn_gets(peer, sizeof peer, &mbedtls_ssl_get_peer_cert(&e->ssl)->subject) < 0) {
        peer[0] = '\0';
    }
    fprintf(stderr, "authenticated %s with %s\n", peer, mbedtls_ssl_get_ciphersuite(&e->ssl));
    return true;
}

static bool endpoint_write(endpoint *e, const unsigned char *data, size_t len)
{
    while (len > 0) {
        int ret = mbedtls_ssl_write(&e->ssl, data, len);

        if (ret < 0) {
            return ok(ret, "writing");
        }
        data += ret;
        len -= (size_t)ret;
    }
    return true;
}

/* Whether the last result of mbedtls_ssl_read was the peer's own goodbye, not a cut connection. */
static bool ended_cleanly(int ret)
{
    return ret == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY ||
           ok(ret == 0 ? MBEDTLS_ERR_SSL_CONN_EOF : ret, "reading");
}

static void endpoint_free(endpoint *e)
{
    mbedtls_net_free(&e->socket);
    mbedtls_ssl_free(&e->ssl);
    mbedtls_ssl_config_free(&e->config);
    mbedtls_x509_crt_free(&e->trusted);
    mbedtls_x509_crt_free(&e->certificate);
    mbedtls_pk_free(&e->key);
    mbedtls_ctr_drbg_free(&e->random);
    mbedtls_entropy_free(&e->entropy);
}

#endif
