/* The verdict of verify.c, outside a handshake. */
#include "ssl/handshake.h"

#include "aketls/trust.h"

int aketls_ssl_reverify_peer(const mbedtls_ssl_context *ssl, const mbedtls_ssl_config *conf,
                             uint32_t *flags)
{
    *flags = UINT32_MAX;
    if (!aketls_hook_session_is_ake15(ssl->session) || ssl->session->peer_cert == NULL ||
        conf->endpoint != ssl->conf->endpoint) {
        return MBEDTLS_ERR_SSL_BAD_INPUT_DATA;
    }
    mbedtls_ssl_context judge;
    mbedtls_ssl_init(&judge);
    int ret = mbedtls_ssl_setup(&judge, conf);
    if (ret == 0) {
        const char *host = aketls_is_client(ssl) ? mbedtls_ssl_get_hostname_pointer(ssl) : NULL;
        mbedtls_ssl_set_verify(&judge, ssl->f_vrfy, ssl->p_vrfy);
        ret = aketls_hook_verify_peer(&judge, ssl->session->peer_cert, host, flags);
    }
    mbedtls_ssl_free(&judge);
    return ret;
}
