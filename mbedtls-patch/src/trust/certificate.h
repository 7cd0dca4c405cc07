/* AKE15 certificates: fingerprints, pins and cheap copies. */
#ifndef AKETLS_TRUST_CERTIFICATE_H
#define AKETLS_TRUST_CERTIFICATE_H

#include "common.h"

#include <stdbool.h>

#include "aketls/tls.h"
#include "cursor.h"

/* `crt` may be NULL. */
static inline bool aketls_crt_is_ake15(const mbedtls_x509_crt *crt)
{
    return crt != NULL && mbedtls_pk_get_type(&crt->pk) == MBEDTLS_PK_AKE15;
}

/* What names an AKE15 certificate in pins and handshakes: its DER under the hash of its set. */
reader aketls_crt_fingerprint(const mbedtls_x509_crt *crt);

/* Whether `crt`, which may be NULL, is the AKE15 certificate with this fingerprint. */
bool aketls_crt_matches(const mbedtls_x509_crt *crt, reader fingerprint);

/* The AKE15 certificate in `list` with this fingerprint, or NULL. */
const mbedtls_x509_crt *aketls_crt_find(const mbedtls_x509_crt *list, reader fingerprint);

/* Whether the certificate that `der` starts with says that its key is AKE15. It parses no key. */
bool aketls_der_has_ake15_key(reader der);

/* Copies one AKE15 certificate into the empty `copy`, without hashing it or decoding its key again.
 * The two share their DER and their key, and either may outlive the other. */
int aketls_crt_copy(mbedtls_x509_crt *copy, const mbedtls_x509_crt *original);

#endif
