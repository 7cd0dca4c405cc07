/* SHA-256 in 256-bit vectors, for CPUs without SHA-NI. sha256_avx2.c and sha256_avx512.c compile it
 * for their tiers, where the second gains rotations and three-input logic.
 * Many streams take a lane each, and one or two go in pairs. */
#include "bytes.h"
#include "sha2/paired_rounds.h"

#define LANES 8
typedef uint32_t words __attribute__((vector_size(4 * LANES)));

#include "sha2/sha256_lanes.h"

static inline void load_words(words w[4], const uint8_t *const blocks[LANES], size_t at)
{
    const __m256i big_endian = _mm256_setr_epi64x(0x0405060700010203, 0x0c0d0e0f08090a0b,
                                                  0x0405060700010203, 0x0c0d0e0f08090a0b);
    __m256i rows[4];

#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const __m128i *low = (const __m128i *)(blocks[i] + at);
        const __m128i *high = (const __m128i *)(blocks[i + 4] + at);
        rows[i] = _mm256_shuffle_epi8(_mm256_loadu2_m128i(high, low), big_endian);
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        const __m256i first = i == 0 ? _mm256_unpacklo_epi32(rows[0], rows[1])
                                     : _mm256_unpackhi_epi32(rows[0], rows[1]);
        const __m256i second = i == 0 ? _mm256_unpacklo_epi32(rows[2], rows[3])
                                      : _mm256_unpackhi_epi32(rows[2], rows[3]);
        w[2 * i] = (words)_mm256_unpacklo_epi64(first, second);
        w[2 * i + 1] = (words)_mm256_unpackhi_epi64(first, second);
    }
}

static inline pairs rotate(pairs v, uint64_t e_bits, uint64_t a_bits)
{
#ifdef __AVX512VL__
    return (pairs)_mm256_rorv_epi32((__m256i)v, (__m256i)PAIRS(e_bits, a_bits));
#else
    /* Shifting two copies of a word rotates it. */
    const __m256i doubled = _mm256_shuffle_epi32((__m256i)v, _MM_SHUFFLE(2, 2, 0, 0));
    return (pairs)_mm256_srlv_epi64(doubled, (__m256i)PAIRS(e_bits, a_bits));
#endif
}

static inline pairs big_sigmas(pairs v)
{
    return rotate(v, 6, 2) ^ rotate(v, 11, 13) ^ rotate(v, 25, 22);
}

/* Sets w[t] to K[t] + W[t]. The lanes take a run of consecutive blocks from each of `streams`, one
 * or two, beginning `at` blocks in. Lanes past the `left` blocks that remain repeat the first. */
static void schedule_runs(words w[SHA256_ROUNDS], const uint8_t *const blocks[], size_t streams,
                          size_t at, size_t left)
{
    const size_t run = streams == 1 ? LANES : LANES / 2;
    const uint8_t *const first = blocks[0], *const second = blocks[streams - 1];
    const uint8_t *sources[LANES];

    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t ahead = lane & (run - 1), block = at + (ahead < left ? ahead : 0);
        sources[lane] = (lane < run ? first : second) + block * BASE_SHA256_BLOCK_BYTES;
    }
    load_block(w, sources, 0);
    SHA2_SCHEDULE_ADDENDS(SHA256, w, base_sha256_round_constants);
}

/* Each round's addends lie one vector after the last, and the second stream's 16 bytes after the
 * first's. */
static inline pairs load_addends(void *addends, size_t t)
{
    return (pairs)_mm256_loadu_si256((const __m256i *)addends + t);
}

/* For one or two streams. */
static void hash_in_pairs(uint32_t states[][8], const uint8_t *const blocks[], size_t streams,
                          size_t count)
{
    const size_t run = streams == 1 ? LANES : LANES / 2;
    /* A load may run on into the extra row. */
    words w[SHA256_ROUNDS + 1];
    pairs state[4];

    w[SHA256_ROUNDS] = (words){0};
    for (size_t i = 0; i < 4; i++) {
        const uint32_t *low = states[0] + i, *high = states[streams - 1] + i;
        state[i] = (pairs){low[4], low[0], high[4], high[0]};
    }
    for (size_t done = 0; done < count; done += run) {
        schedule_runs(w, blocks, streams, done, count - done);
        for (size_t lane = 0; lane < run && done + lane < count; lane++) {
            run_rounds(state, SHA256_ROUNDS, load_addends, (uint32_t *)w + lane);
        }
    }
    for (size_t stream = 0; stream < streams; stream++) {
        for (size_t i = 0; i < 4; i++) {
            states[stream][4 + i] = (uint32_t)state[i][2 * stream];
            states[stream][i] = (uint32_t)state[i][2 * stream + 1];
        }
    }
    base_wipe(w, sizeof w);
}

typedef struct {
    uint32_t w[SHA256_ROUNDS], addends[SHA256_ROUNDS];
} word_schedule;

/* The integer units are idle during the rounds, so they schedule 16 words ahead. */
static inline __attribute__((always_inline)) pairs schedule_word(void *context, size_t t)
{
    word_schedule *s = context;

    if (t + 16 < SHA256_ROUNDS) {
        s->w[t + 16] = SHA256_SCHEDULE(s->w, t + 16);
        s->addends[t + 16] = s->w[t + 16] + base_sha256_round_constants[t + 16];
    }
    /* Keeps that work here, and sends the words through memory, from which a broadcast is free. */
    __asm__("" : "+m"(*s));
    return (pairs)_mm256_set1_epi32((int32_t)s->addends[t]);
}

static void hash_singly(uint32_t hash[8], const uint8_t *blocks, size_t count)
{
    word_schedule s;
    pairs state[4];

    for (size_t i = 0; i < 4; i++) {
        state[i] = (pairs){hash[4 + i], hash[i]};
    }
    for (size_t done = 0; done < count; done++, blocks += BASE_SHA256_BLOCK_BYTES) {
        for (size_t t = 0; t < 16; t++) {
            s.w[t] = load32_be(blocks + 4 * t);
            s.addends[t] = s.w[t] + base_sha256_round_constants[t];
        }
        run_rounds(state, SHA256_ROUNDS, schedule_word, &s);
    }
    for (size_t i = 0; i < 4; i++) {
        hash[4 + i] = (uint32_t)state[i][0];
        hash[i] = (uint32_t)state[i][1];
    }
    base_wipe(&s, sizeof s);
}

void TIER(base_sha256_blocks)(uint32_t state[8], const uint8_t *blocks, size_t count)
{
    /* Fewer blocks do not repay a schedule of eight. */
    if (count < LANES) {
        hash_singly(state, blocks, count);
    } else {
        hash_in_pairs((uint32_t(*)[8])state, &blocks, 1, count);
    }
}

void TIER(base_sha256_streams)(uint32_t states[][8], const uint8_t *const blocks[], size_t streams,
                               size_t count)
{
    _Static_assert(LANES == SHA256_MAX_STREAMS, "one pass takes every stream");
    (streams <= 2 ? hash_in_pairs : hash_in_lanes)(states, blocks, streams, count);
}
