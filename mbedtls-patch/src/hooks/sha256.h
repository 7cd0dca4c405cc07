/* What the patched sha256.c calls. */
#ifndef AKETLS_HOOKS_SHA256_H
#define AKETLS_HOOKS_SHA256_H

#include "mbedtls/sha256.h"

/* Compresses every whole block of `data`, and returns how many bytes that was. */
size_t aketls_hook_sha256_process_many(mbedtls_sha256_context *ctx, const uint8_t *data,
                                       size_t len);

#endif
