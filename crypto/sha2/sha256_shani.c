/* SHA-256's compression function with SHA-NI, for one message or two at once. */
#include "sha2/sha256_shani.h"

/* Rounds 4·step to 4·step + 3. `w` holds the last 16 words of the schedule. */
static inline __attribute__((always_inline)) void run_step(packed_state *state, __m128i w[4],
                                                           const uint8_t *block, int step)
{
    const __m128i big_endian = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
    __m128i words;

    if (step < 4) {
        words = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + step), big_endian);
    } else {
        __m128i seven_back = _mm_alignr_epi8(w[(step - 1) & 3], w[(step - 2) & 3], 4);

        words = _mm_sha256msg1_epu32(w[step & 3], w[(step - 3) & 3]);
        words = _mm_sha256msg2_epu32(_mm_add_epi32(words, seven_back), w[(step - 1) & 3]);
    }
    w[step & 3] = words;

    words =
        _mm_add_epi32(words, _mm_loadu_si128((const __m128i *)base_sha256_round_constants + step));
    four_rounds(state, words, _mm_shuffle_epi32(words, 0x0e));
}

void base_sha256_blocks_shani(uint32_t state[8], const uint8_t *blocks, size_t count)
{
    packed_state hash = load_state(state);

    for (size_t at = 0; at < count * BASE_SHA256_BLOCK_BYTES; at += BASE_SHA256_BLOCK_BYTES) {
        packed_state work = hash;
        __m128i w[4];

#pragma GCC unroll 16
        for (int step = 0; step < 16; step++) {
            run_step(&work, w, blocks + at, step);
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
            run_step(&work0, w0, first + at, step);
            run_step(&work1, w1, second + at, step);
        }
        hash0 = add_states(hash0, work0);
        hash1 = add_states(hash1, work1);
    }
    store_state(states[0], hash0);
    store_state(states[1], hash1);
}

void base_sha256_streams_shani(uint32_t states[][8], const uint8_t *const blocks[], size_t streams,
                               size_t count)
{
    for (size_t i = 0; i + 1 < streams; i += 2) {
        hash_pair(states + i, blocks[i], blocks[i + 1], count);
    }
    if (streams % 2 != 0) {
        base_sha256_blocks_shani(states[streams - 1], blocks[streams - 1], count);
    }
}
