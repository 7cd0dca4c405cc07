/* Record buffers that connections take in turn. Between records, all that a connection keeps in
 * them is its count of records read. */
#include "wire/handshake.h"

#include "mbedtls/platform.h"

static bool may_share(const mbedtls_ssl_config *conf)
{
#if defined(MBEDTLS_SSL_SESSION_TICKETS) && defined(MBEDTLS_SSL_SRV_C)
    /* Tickets are opened and sealed in place, which can leave a master secret behind. */
    if (conf->f_ticket_parse != NULL || conf->f_ticket_write != NULL) {
        return false;
    }
#endif
    return conf->transport == MBEDTLS_SSL_TRANSPORT_STREAM;
}

static bool is_between_records(const mbedtls_ssl_context *ssl)
{
    /* A handshake may point into its last message until it asks for the next. */
    const bool is_message_spent = ssl->in_msglen == 0 || ssl->state == MBEDTLS_SSL_HANDSHAKE_OVER;

    return ssl->in_left == 0 && ssl->out_left == 0 && mbedtls_ssl_get_in_hsfraglen(ssl) == 0 &&
           is_message_spent && !mbedtls_ssl_check_pending(ssl);
}

void aketls_ssl_release_buffers(mbedtls_ssl_context *ssl, aketls_buffers *spare)
{
    if (ssl->in_buf == NULL || ssl->conf == NULL || !may_share(ssl->conf) ||
        !is_between_records(ssl)) {
        return;
    }
    aketls_buffers_free(spare);
    *spare = (aketls_buffers){ssl->in_buf, ssl->out_buf};
    memcpy(ssl->records_read, ssl->in_ctr, sizeof ssl->records_read);
    /* A call that comes too soon must fault, and not reach another connection's records. */
    ssl->in_buf = ssl->in_ctr = ssl->in_hdr = ssl->in_len = ssl->in_iv = ssl->in_msg = NULL;
    ssl->out_buf = ssl->out_ctr = ssl->out_hdr = ssl->out_len = ssl->out_iv = ssl->out_msg = NULL;
}

int aketls_ssl_acquire_buffers(mbedtls_ssl_context *ssl, aketls_buffers *spare)
{
    if (ssl->in_buf != NULL) {
        return 0;
    }
    if (spare->in == NULL) {
        *spare = (aketls_buffers){mbedtls_calloc(1, MBEDTLS_SSL_IN_BUFFER_LEN),
                                  mbedtls_calloc(1, MBEDTLS_SSL_OUT_BUFFER_LEN)};
    }
    if (spare->in == NULL || spare->out == NULL) {
        aketls_buffers_free(spare);
        return MBEDTLS_ERR_SSL_ALLOC_FAILED;
    }
    ssl->in_buf = spare->in;
    ssl->out_buf = spare->out;
    *spare = (aketls_buffers){NULL, NULL};
    memcpy(ssl->in_buf, ssl->records_read, sizeof ssl->records_read);
    /* Otherwise mbedtls_ssl_setup() is still to come, and sets the pointers. */
    if (ssl->conf != NULL) {
        mbedtls_ssl_reset_in_pointers(ssl);
        mbedtls_ssl_reset_out_pointers(ssl);
        mbedtls_ssl_update_out_pointers(ssl, ssl->transform_out);
    }
    return 0;
}

void aketls_buffers_free(aketls_buffers *spare)
{
    mbedtls_zeroize_and_free(spare->in, MBEDTLS_SSL_IN_BUFFER_LEN);
    mbedtls_zeroize_and_free(spare->out, MBEDTLS_SSL_OUT_BUFFER_LEN);
    *spare = (aketls_buffers){NULL, NULL};
}
