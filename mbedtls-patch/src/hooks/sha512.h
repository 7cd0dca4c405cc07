/* What the patched sha512.c calls. */
#ifndef AKETLS_HOOKS_SHA512_H
#define AKETLS_HOOKS_SHA512_H

#include "mbedtls/sha512.h"

/* Compresses every whole block of `data`, and returns how many bytes that was. */
size_t aketls_hook_sha512_process_many(mbedtls_sha512_context *ctx, const uint8_t *data,
                                       size_t len);

#endif
