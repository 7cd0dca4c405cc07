/* Additions to Mbed TLS's DER writer, which fills a buffer from its end towards `start`. */
#ifndef AKETLS_PK_DER_H
#define AKETLS_PK_DER_H

#include "common.h"

#include "mbedtls/asn1write.h"
#include "mbedtls/error.h"

#define DER_SEQUENCE (MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE)

/* Returns from the calling function if a writer fails. */
#define DER_TRY(call)                                                                              \
    do {                                                                                           \
        int der_result = (call);                                                                   \
        if (der_result < 0) {                                                                      \
            return der_result;                                                                     \
        }                                                                                          \
    } while (0)

/* Makes the bytes from `*p` to `end` the contents of an element. Returns its whole length. */
static inline int der_wrap(unsigned char **p, const unsigned char *start, const unsigned char *end,
                           unsigned char tag)
{
    DER_TRY(mbedtls_asn1_write_len(p, start, (size_t)(end - *p)));
    DER_TRY(mbedtls_asn1_write_tag(p, start, tag));
    return (int)(end - *p);
}

/* Steps back over `len` bytes, which the caller then fills. */
static inline int der_reserve(unsigned char **p, const unsigned char *start, size_t len)
{
    if ((size_t)(*p - start) < len) {
        return MBEDTLS_ERR_ASN1_BUF_TOO_SMALL;
    }
    *p -= len;
    return 0;
}

#endif
