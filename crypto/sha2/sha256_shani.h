/* SHA-256's compression function with SHA-NI, for one message or two at once. The including file
 * defines TIER() and add_sigma0(). */
#include <immintrin.h>

#include "sha2/sha256_kernels.h"

/* Adds to each of `words` σ0 of the word after it. The last is followed by `next`. */
static inline __m128i add_sigma0(__m128i words, __m128i next);

/* The state in the order that the instructions want, highest lane first. */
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

/* Rounds 4·step to 4·step + 3. `w` holds the last 16 words of the schedule. */
static inline __attribute__((always_inline)) void four_rounds(packed_state *state, __m128i w[4],
                                                              const uint8_t *block, int step)
{
    const __m128i big_endian = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
    __m128i words;

    if (step < 4) {
        words = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + step), big_endian);
    } else {
        __m128i seven_back = _mm_alignr_epi8(w[(step - 1) & 3], w[(step - 2) & 3], 4);

        words = add_sigma0(w[step & 3], w[(step - 3) & 3]);
        words = _mm_sha256msg2_epu32(_mm_add_epi32(words, seven_back), w[(step - 1) & 3]);
    }
    w[step & 3] = words;

    words =
        _mm_add_epi32(words, _mm_loadu_si128((const __m128i *)base_sha256_round_constants + step));
    /* Two rounds turn the old ABEF into the new CDGH, so the halves swap roles and swap back. */
    state->cdgh = _mm_sha256rnds2_epu32(state->cdgh, state->abef, words);
    state->abef = _mm_sha256rnds2_epu32(state->abef, state->cdgh, _mm_shuffle_epi32(words, 0x0e));
}

void TIER(base_sha256_blocks)(uint32_t state[8], const uint8_t *blocks, size_t count)
{
    packed_state hash = load_state(state);

    for (size_t at = 0; at < count * BASE_SHA256_BLOCK_BYTES; at += BASE_SHA256_BLOCK_BYTES) {
        packed_state work = hash;
        __m128i w[4];

#pragma GCC unroll 16
        for (int step = 0; step < 16; step++) {
            four_rounds(&work, w, blocks + at, step);
        }
        hash = add_states(hash, work);
    }
    store_state(state, hash);
}

/* One hash waits on the latency of its rounds, and a second fills the gaps. */
static void hash_pair(uint32_t states[2][8], const uint8_t *first, const uint8_t *second,
                      size_t count)
{
    packed_state hash0 = load_state(states[0]), hash1 = load_state(states[1]);

    for (size_t at = 0; at < count * BASE_SHA256_BLOCK_BYTES; at += BASE_SHA256_BLOCK_BYTES) {
        packed_state work0 = hash0, work1 = hash1;
        __m128i w0[4], w1[4];

#pragma GCC unroll 16
        for (int step = 0; step < 16; step++) {
            four_rounds(&work0, w0, first + at, step);
            four_rounds(&work1, w1, second + at, step);
        }
        hash0 = add_states(hash0, work0);
        hash1 = add_states(hash1, work1);
    }
    store_state(states[0], hash0);
    store_state(states[1], hash1);
}

static void hash_by_twos(uint32_t states[][8], const uint8_t *const blocks[], size_t streams,
                         size_t count)
{
    for (size_t i = 0; i + 1 < streams; i += 2) {
        hash_pair(states + i, blocks[i], blocks[i + 1], count);
    }
    if (streams % 2 != 0) {
        TIER(base_sha256_blocks)(states[streams - 1], blocks[streams - 1], count);
    }
}
