/* What the patched PK and PEM modules call for keys of type MBEDTLS_PK_AKE15. */
#ifndef AKETLS_HOOKS_PK_H
#define AKETLS_HOOKS_PK_H

#include <stdbool.h>

#include "mbedtls/asn1.h"
#include "mbedtls/pk.h"

extern const mbedtls_pk_info_t aketls_hook_pk_info;

/* Whether `in` begins as the PKCS#8 of an AKE15 key. Reads only the header, whereas Mbed TLS tells
 * DER from PEM by the last byte, which is part of the secret. */
bool aketls_hook_pk_is_key_der(const unsigned char *in, size_t len);

/* As strstr(), which in glibc may index a table by the text that it skips, such as a private key.
 * Where `marker` begins with a dash, as PEM's do, this shows only where the text has dashes. */
const char *aketls_hook_pem_find(const unsigned char *text, const char *marker);

/* Each fills a context that is set up and empty, from the AlgorithmIdentifier's parameters and the
 * contents of the key's BIT STRING or OCTET STRING. */
int aketls_hook_pk_parse_public(mbedtls_pk_context *pk, const mbedtls_asn1_buf *params,
                                const unsigned char *in, size_t len);
int aketls_hook_pk_parse_private(mbedtls_pk_context *pk, const mbedtls_asn1_buf *params,
                                 const unsigned char *in, size_t len);

/* Each has the contract of the mbedtls_pk_ function of that name. */
int aketls_hook_pk_write_pubkey_der(const mbedtls_pk_context *pk, unsigned char *buf, size_t size);
int aketls_hook_pk_write_key_der(const mbedtls_pk_context *pk, unsigned char *buf, size_t size);
int aketls_hook_pk_write_pubkey_pem(const mbedtls_pk_context *pk, unsigned char *buf, size_t size);
int aketls_hook_pk_write_key_pem(const mbedtls_pk_context *pk, unsigned char *buf, size_t size);

#endif
