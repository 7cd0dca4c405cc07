/* What the patched x509_crt.c calls, and the one function that it adds. */
#ifndef AKETLS_HOOKS_X509_H
#define AKETLS_HOOKS_X509_H

#include <stdbool.h>

#include "mbedtls/x509_crt.h"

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

/* The first certificate of `list` that is not AKE15, or NULL. `list` may be NULL. */
mbedtls_x509_crt *aketls_hook_crt_skip_pins(const mbedtls_x509_crt *list);

/* Whether the list `trusted`, which may be NULL, holds this very AKE15 certificate. */
bool aketls_hook_crt_is_pinned(const mbedtls_x509_crt *crt, const mbedtls_x509_crt *trusted);

/* Whether verification would accept `crt` for the host name `cn`. */
int mbedtls_x509_crt_has_name(const mbedtls_x509_crt *crt, const char *cn);

#endif
