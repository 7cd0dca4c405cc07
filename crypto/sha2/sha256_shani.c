/* SHA-256 with SHA-NI alone. */
#define TIER(name) name##_shani
#include "sha2/sha256_shani.h"

static inline __m128i add_sigma0(__m128i words, __m128i next)
{
    return _mm_sha256msg1_epu32(words, next);
}

void base_sha256_streams_shani(uint32_t states[][8], const uint8_t *const blocks[], size_t streams,
                               size_t count)
{
    hash_by_twos(states, blocks, streams, count);
}
