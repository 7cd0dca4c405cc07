/* SHA-512's compression with the schedules of four blocks in one vector. sha512_avx2.c and
 * sha512_avx512.c compile it for their tiers, and each adds its rounds for a single stream. */
#include <immintrin.h>

#include "sha2/sha512_kernels.h"
#include "wipe.h"

typedef uint64_t u64x4 __attribute__((vector_size(32)));

/* Words `at` and `at + 1` of two blocks. */
static inline __m256i load_words(const uint8_t *first, const uint8_t *second, int at)
{
    const __m256i big_endian = _mm256_setr_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f,
                                                  0x0001020304050607, 0x08090a0b0c0d0e0f);
    const __m128i *low = (const __m128i *)(first + 8 * at);
    const __m128i *high = (const __m128i *)(second + 8 * at);

    return _mm256_shuffle_epi8(_mm256_loadu2_m128i(high, low), big_endian);
}

/* Lane i belongs to the block at `blocks + i·stride`. Lanes past `count` repeat the first. */
static inline void load_block(u64x4 w[16], const uint8_t *blocks, size_t stride, size_t count)
{
    const uint8_t *sources[4];

    for (size_t lane = 0; lane < 4; lane++) {
        sources[lane] = blocks + (lane < count ? lane * stride : 0);
    }
    for (int t = 0; t < 16; t += 2) {
        const __m256i even = load_words(sources[0], sources[2], t);
        const __m256i odd = load_words(sources[1], sources[3], t);
        w[t] = (u64x4)_mm256_unpacklo_epi64(even, odd);
        w[t + 1] = (u64x4)_mm256_unpackhi_epi64(even, odd);
    }
}

void TIER(base_sha512_four)(uint64_t states[4][8], const uint8_t *blocks, size_t stride,
                            size_t count)
{
    u64x4 w[SHA512_ROUNDS], state[8];

    for (int i = 0; i < 8; i++) {
        state[i] = (u64x4){states[0][i], states[1][i], states[2][i], states[3][i]};
    }
    for (; count > 0; count--, blocks += BASE_SHA384_BLOCK_BYTES) {
        load_block(w, blocks, stride, 4);
#define NEXT_WORDS(t)                                                                              \
    (((t) < 16 ? w[t] : (w[t] = SHA512_SCHEDULE(w, t))) + base_sha512_round_constants[t])
        SHA2_COMPRESS(SHA512, u64x4, state, NEXT_WORDS);
    }
    for (int lane = 0; lane < 4; lane++) {
        for (int i = 0; i < 8; i++) {
            states[lane][i] = state[i][lane];
        }
    }
}
