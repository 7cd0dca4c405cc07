/* What the patched PK module calls for keys of type MBEDTLS_PK_AKE15. */
#ifndef AKETLS_HOOKS_PK_H
#define AKETLS_HOOKS_PK_H

#include "mbedtls/asn1.h"
#include "mbedtls/pk.h"

extern const mbedtls_pk_info_t aketls_hook_pk_info;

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
