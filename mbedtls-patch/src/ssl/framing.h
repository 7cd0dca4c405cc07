/* Handshake messages in and out of Mbed TLS's record layer and transcript. */
#ifndef AKETLS_SSL_FRAMING_H
#define AKETLS_SSL_FRAMING_H

#include "ssl/handshake.h"

/* Sends what is queued, then reads the next message, which must be of this type. `body` is valid
 * until the next read. */
int aketls_read_message(mbedtls_ssl_context *ssl, unsigned char type, reader *body);

/* Makes room for a body of exactly `len` bytes, sending what is queued if need be. */
int aketls_begin_message(mbedtls_ssl_context *ssl, size_t len, writer *body);

/* Queues the message behind the others of its flight, so that they leave in one write. */
int aketls_queue_message(mbedtls_ssl_context *ssl, unsigned char type, const writer *body);

/* Both of the above, for a body that is ready. */
int aketls_queue_bytes(mbedtls_ssl_context *ssl, unsigned char type, const unsigned char *bytes,
                       size_t len);

#endif
