/* What the patched x509_crt.c and x509_crl.c call, and the functions that they add. */
#ifndef AKETLS_HOOKS_X509_H
#define AKETLS_HOOKS_X509_H

#include <stdbool.h>

#include "mbedtls/x509_crt.h"

/* Certificates */

/* Whether this critical extension, which Mbed TLS does not know, is enforced here. */
bool aketls_hook_crt_knows_extension(const mbedtls_x509_buf *oid);

/* Parses the SubjectPublicKeyInfo at `*p` into `crt->pk`, and moves `*p` past it. */
int aketls_hook_crt_parse_key(mbedtls_x509_crt *crt, unsigned char **p, const unsigned char *end);

/* The last step of parsing: checks an unsigned certificate's form and takes the fingerprint. */
int aketls_hook_crt_parsed(mbedtls_x509_crt *crt, const mbedtls_x509_buf *sig_params);

/* The last certificate of `list` that its index covers, or else its head. */
mbedtls_x509_crt *aketls_hook_crt_last_indexed(mbedtls_x509_crt *list);

/* Brings the index of `list` up to date. */
void aketls_hook_crt_appended(mbedtls_x509_crt *list);

/* Called for each certificate that is freed. */
void aketls_hook_crt_free(mbedtls_x509_crt *crt);

/* Ends this certificate's ownership of `raw`. Returns whether it was the last owner. */
bool aketls_hook_crt_release_der(mbedtls_x509_crt *crt);

/* The first certificate of `list` that is not AKE15, or NULL. `list` may be NULL. */
mbedtls_x509_crt *aketls_hook_crt_skip_pins(const mbedtls_x509_crt *list);

/* Stands in for mbedtls_x509_crt_verify_with_profile() if the leaf is AKE15. */
int aketls_hook_crt_verify(const mbedtls_x509_crt *chain, const mbedtls_x509_crt *trusted,
                           const mbedtls_x509_crl *crls, const mbedtls_x509_crt_profile *profile,
                           const char *host, uint32_t *flags,
                           int (*f_vrfy)(void *, mbedtls_x509_crt *, int, uint32_t *),
                           void *p_vrfy);

/* Holds a path that Mbed TLS has built to its critical name constraints, which a stock parser would
 * have refused. */
void aketls_hook_crt_constrain(mbedtls_x509_crt_verify_chain *path, const char *host);

/* CRLs */

/* Whether the critical extension from `start` to `end` leaves a CRL usable. */
bool aketls_hook_crl_knows_extension(const unsigned char *start, const unsigned char *end);

/* The last step of parsing: sets `crl->index`, which is one block for mbedtls_free(). */
int aketls_hook_crl_parsed(mbedtls_x509_crl *crl);

/* Whether this one CRL has an entry for the serial number. */
bool aketls_hook_crl_lists(const mbedtls_x509_crl *crl, const mbedtls_x509_buf *serial);

/* Static functions of x509_crt.c, made available */

/* Whether verification would accept `crt` for the host name `cn`. */
int mbedtls_x509_crt_has_name(const mbedtls_x509_crt *crt, const char *cn);
int mbedtls_x509_name_equals(const mbedtls_x509_name *a, const mbedtls_x509_name *b);
int mbedtls_x509_profile_allows_key(const mbedtls_x509_crt_profile *profile,
                                    const mbedtls_pk_context *pk);

#endif
