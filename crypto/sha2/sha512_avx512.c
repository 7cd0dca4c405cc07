/* SHA-512 with AVX-512VL, whose rotations let one stream's rounds run in pairs. */
#define TIER(name) name##_avx512
#include "sha2/paired_rounds.h"
#include "sha2/sha512_x86.h"

static inline pairs rotate(pairs v, uint64_t e_bits, uint64_t a_bits)
{
    return (pairs)_mm256_rorv_epi64((__m256i)v, (__m256i)PAIRS(e_bits, a_bits));
}

static inline pairs big_sigmas(pairs v)
{
    return rotate(v, 14, 28) ^ rotate(v, 18, 34) ^ rotate(v, 41, 39);
}

/* One block's K[t] + W[t] lie a vector apart. */
static inline pairs repeat_addend(void *addends, size_t t)
{
    return (pairs)_mm256_set1_epi64x(((const int64_t *)addends)[4 * t]);
}

/* The second stream's half of each vector goes unused. */
void base_sha512_blocks_avx512(uint64_t hash[8], const uint8_t *blocks, size_t count)
{
    u64x4 w[SHA512_ROUNDS];
    pairs state[4];

    for (size_t i = 0; i < 4; i++) {
        state[i] = PAIRS(hash[4 + i], hash[i]);
    }
    for (size_t done = 0; done < count; done += 4) {
        load_block(w, blocks + done * BASE_SHA384_BLOCK_BYTES, BASE_SHA384_BLOCK_BYTES,
                   count - done);
        SHA2_SCHEDULE_ADDENDS(SHA512, w, base_sha512_round_constants);
        for (size_t lane = 0; lane < 4 && done + lane < count; lane++) {
            run_rounds(state, SHA512_ROUNDS, repeat_addend, (uint64_t *)w + lane);
        }
    }
    for (size_t i = 0; i < 4; i++) {
        hash[4 + i] = state[i][0];
        hash[i] = state[i][1];
    }
    base_wipe(w, sizeof w);
}
