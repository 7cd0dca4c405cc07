#include "ssl/framing.h"

#include "ssl/failure.h"

#define HEADER_LEN 4

#if defined(MBEDTLS_SSL_VARIABLE_BUFFER_LENGTH)
#error "has_room() assumes an output buffer of fixed size"
#endif

int aketls_read_message(mbedtls_ssl_context *ssl, unsigned char type, reader *body)
{
    int ret = mbedtls_ssl_flush_output(ssl);
    if (ret != 0) {
        return ret;
    }
    ret = mbedtls_ssl_read_record(ssl, 1);
    /* The record layer's two ways to say that a message outgrows its buffer. */
    if (ret == MBEDTLS_ERR_SSL_BAD_INPUT_DATA || ret == MBEDTLS_ERR_SSL_FEATURE_UNAVAILABLE) {
        return aketls_fail(ssl, AKETLS_CAUSE_WRONG_LENGTH);
    }
    if (ret != 0) {
        return ret;
    }
    if (ssl->in_msgtype != MBEDTLS_SSL_MSG_HANDSHAKE || ssl->in_msg[0] != type) {
        return MBEDTLS_ERR_SSL_UNEXPECTED_MESSAGE;
    }
    *body = (reader){ssl->in_msg + HEADER_LEN, ssl->in_hslen - HEADER_LEN};
    return 0;
}

/* Queued messages share the space of one record of the largest size. The rest of the buffer, meant
 * for a record's overhead, keeps the pointers to the next record inside it. */
static bool has_room(const mbedtls_ssl_context *ssl, size_t len)
{
    size_t queued = (size_t)(ssl->out_hdr - ssl->out_buf) - MBEDTLS_SSL_SEQUENCE_NUMBER_LEN;
    return queued + HEADER_LEN + len <= MBEDTLS_SSL_OUT_CONTENT_LEN;
}

int aketls_begin_message(mbedtls_ssl_context *ssl, size_t len, writer *body)
{
    if (!has_room(ssl, len)) {
        int ret = mbedtls_ssl_flush_output(ssl);
        if (ret != 0) {
            return ret;
        }
        if (!has_room(ssl, len)) {
            return MBEDTLS_ERR_SSL_BUFFER_TOO_SMALL;
        }
    }
    *body = writer_over(ssl->out_msg + HEADER_LEN, ssl->out_msg + HEADER_LEN + len);
    return 0;
}

int aketls_queue_message(mbedtls_ssl_context *ssl, unsigned char type, const writer *body)
{
    if (body->overflowed || body->len != body->capacity) {
        return MBEDTLS_ERR_SSL_INTERNAL_ERROR;
    }
    ssl->out_msgtype = MBEDTLS_SSL_MSG_HANDSHAKE;
    ssl->out_msg[0] = type;
    ssl->out_msglen = HEADER_LEN + body->len;
    return mbedtls_ssl_write_handshake_msg_ext(ssl, /* update_checksum */ 1, /* force_flush */ 0);
}

int aketls_queue_bytes(mbedtls_ssl_context *ssl, unsigned char type, const unsigned char *bytes,
                       size_t len)
{
    writer body;
    int ret = aketls_begin_message(ssl, len, &body);
    if (ret != 0) {
        return ret;
    }
    if (len != 0) {
        write_bytes(&body, bytes, len);
    }
    return aketls_queue_message(ssl, type, &body);
}
