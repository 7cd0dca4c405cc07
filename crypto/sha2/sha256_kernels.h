/* The compression functions behind sha256.h. Blocks need not be aligned. */
#ifndef BASE_SHA256_KERNELS_H
#define BASE_SHA256_KERNELS_H

#include "sha2/rounds.h"
#include "sha2/sha256.h"

extern const uint32_t base_sha256_round_constants[SHA256_ROUNDS];

typedef void sha256_blocks_fn(uint32_t state[8], const uint8_t *blocks, size_t count);

/* Advances from 1 to SHA256_MAX_STREAMS independent hashes by `count` blocks each. */
#define SHA256_MAX_STREAMS 8
typedef void sha256_streams_fn(uint32_t states[][8], const uint8_t *const blocks[], size_t streams,
                               size_t count);

sha256_blocks_fn base_sha256_blocks_portable, base_sha256_blocks_avx2, base_sha256_blocks_avx512,
    base_sha256_blocks_shani, base_sha256_blocks_shani_avx512, base_sha256_blocks_armv8;
sha256_streams_fn base_sha256_streams_in_turn, base_sha256_streams_avx2, base_sha256_streams_avx512,
    base_sha256_streams_shani, base_sha256_streams_shani_avx512, base_sha256_streams_neon;

#endif
