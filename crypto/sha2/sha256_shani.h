/* The state of SHA-256 as SHA-NI holds it. */
#ifndef BASE_SHA256_SHANI_H
#define BASE_SHA256_SHANI_H

#include <immintrin.h>

#include "sha2/sha256_kernels.h"

/* Highest lane first. */
typedef struct {
    __m128i abef, cdgh;
} packed_state;

static inline packed_state load_state(const uint32_t state[8])
{
    __m128i abcd = _mm_shuffle_epi32(_mm_loadu_si128((const __m128i *)state), 0x1b);
    __m128i efgh = _mm_shuffle_epi32(_mm_loadu_si128((const __m128i *)state + 1), 0x1b);

    return (packed_state){_mm_unpackhi_epi64(efgh, abcd), _mm_unpacklo_epi64(efgh, abcd)};
}

static inline void store_state(uint32_t state[8], packed_state packed)
{
    __m128i abcd = _mm_unpackhi_epi64(packed.cdgh, packed.abef);
    __m128i efgh = _mm_unpacklo_epi64(packed.cdgh, packed.abef);

    _mm_storeu_si128((__m128i *)state, _mm_shuffle_epi32(abcd, 0x1b));
    _mm_storeu_si128((__m128i *)state + 1, _mm_shuffle_epi32(efgh, 0x1b));
}

static inline packed_state add_states(packed_state a, packed_state b)
{
    return (packed_state){_mm_add_epi32(a.abef, b.abef), _mm_add_epi32(a.cdgh, b.cdgh)};
}

/* Each argument's low half is K[t] + W[t] for two rounds. Two rounds turn the old ABEF into the new
 * CDGH, so the halves of the state swap roles and swap back. */
static inline void four_rounds(packed_state *state, __m128i first, __m128i second)
{
    state->cdgh = _mm_sha256rnds2_epu32(state->cdgh, state->abef, first);
    state->abef = _mm_sha256rnds2_epu32(state->abef, state->cdgh, second);
}

#endif
