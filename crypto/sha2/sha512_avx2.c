/* SHA-512 with AVX2. One stream's rounds run on the integer units, while the vector units schedule
 * the next four blocks. */
#define TIER(name) name##_avx2
#include "sha2/sha512_x86.h"

/* One round, which leaves the new e in D and the new a in H. It uses up b_xor_c, and sets a_xor_b
 * for the next. Given the same in C, compilers regroup the sums and spill. */
#define ROUND(A, B, D, E, F, G, H, b_xor_c, a_xor_b, addend)                                       \
    __asm__("add %[w], %[h]\n\t"                                                                   \
            "rorx $14, %[e], %[x]\n\t"                                                             \
            "rorx $18, %[e], %[y]\n\t"                                                             \
            "andn %[g], %[e], %[ab]\n\t"                                                           \
            "xor %[y], %[x]\n\t"                                                                   \
            "rorx $41, %[e], %[y]\n\t"                                                             \
            "add %[ab], %[h]\n\t"                                                                  \
            "mov %[f], %[ab]\n\t"                                                                  \
            "and %[e], %[ab]\n\t"                                                                  \
            "xor %[y], %[x]\n\t"  /* Σ1(e) */                                                     \
            "add %[ab], %[h]\n\t" /* the second half of Ch(e, f, g) */                             \
            "mov %[a], %[ab]\n\t"                                                                  \
            "add %[x], %[h]\n\t" /* T1 */                                                          \
            "rorx $28, %[a], %[x]\n\t"                                                             \
            "rorx $34, %[a], %[y]\n\t"                                                             \
            "add %[h], %[d]\n\t"                                                                   \
            "xor %[b], %[ab]\n\t"                                                                  \
            "xor %[y], %[x]\n\t"                                                                   \
            "rorx $39, %[a], %[y]\n\t"                                                             \
            "and %[ab], %[bc]\n\t"                                                                 \
            "xor %[y], %[x]\n\t"  /* Σ0(a) */                                                     \
            "xor %[b], %[bc]\n\t" /* Maj(a, b, c) */                                               \
            "add %[bc], %[h]\n\t"                                                                  \
            "add %[x], %[h]"                                                                       \
            : [d] "+&r"(D), [h] "+&r"(H), [bc] "+&r"(b_xor_c), [ab] "=&r"(a_xor_b), [x] "=&r"(x),  \
              [y] "=&r"(y)                                                                         \
            : [a] "r"(A), [b] "r"(B), [e] "r"(E), [f] "r"(F), [g] "r"(G), [w] "m"(addend)          \
            : "cc")

/* Compresses the block whose K[t] + W[t] is addends[4t]. Meanwhile it extends the schedule at
 * `next` by the 16 words from there on. */
__attribute__((noinline)) static void compress(uint64_t hash[8], const uint64_t *addends,
                                               u64x4 *next)
{
    uint64_t a = hash[0], b = hash[1], c = hash[2], d = hash[3];
    uint64_t e = hash[4], f = hash[5], g = hash[6], h = hash[7];
    uint64_t u = b ^ c, v, x, y;

#pragma GCC unroll 10
    for (size_t i = 0; i < SHA512_ROUNDS / 8; i++) {
        const uint64_t *w = addends + 32 * i;

        ROUND(a, b, d, e, f, g, h, u, v, w[0]);
        ROUND(h, a, c, d, e, f, g, v, u, w[4]);
        ROUND(g, h, b, c, d, e, f, u, v, w[8]);
        ROUND(f, g, a, b, c, d, e, v, u, w[12]);
        if (i < 8) {
            next[2 * i] = SHA512_SCHEDULE(next + 2 * i, 0);
        }
        ROUND(e, f, h, a, b, c, d, u, v, w[16]);
        ROUND(d, e, g, h, a, b, c, v, u, w[20]);
        ROUND(c, d, f, g, h, a, b, u, v, w[24]);
        ROUND(b, c, e, f, g, h, a, v, u, w[28]);
        if (i < 8) {
            next[2 * i + 1] = SHA512_SCHEDULE(next + 2 * i, 1);
        }
    }
    hash[0] += a, hash[1] += b, hash[2] += c, hash[3] += d;
    hash[4] += e, hash[5] += f, hash[6] += g, hash[7] += h;
}

void base_sha512_blocks_avx2(uint64_t hash[8], const uint8_t *blocks, size_t count)
{
    u64x4 w[SHA512_ROUNDS], addends[SHA512_ROUNDS];

    if (count == 0) {
        return;
    }
    load_block(w, blocks, BASE_SHA384_BLOCK_BYTES, count);
    for (int t = 16; t < SHA512_ROUNDS; t++) {
        w[t] = SHA512_SCHEDULE(w, t);
    }
    for (size_t done = 0; done < count; done += 4) {
        const size_t ahead = done + 4;

#pragma GCC unroll 8
        for (int t = 0; t < SHA512_ROUNDS; t++) {
            addends[t] = w[t] + base_sha512_round_constants[t];
        }
        /* The last run schedules its own blocks again, to no purpose. */
        if (ahead < count) {
            load_block(w, blocks + ahead * BASE_SHA384_BLOCK_BYTES, BASE_SHA384_BLOCK_BYTES,
                       count - ahead);
        }
        for (size_t lane = 0; lane < 4 && done + lane < count; lane++) {
            compress(hash, (const uint64_t *)addends + lane, w + 16 + 16 * lane);
        }
    }
    base_wipe(w, sizeof w);
    base_wipe(addends, sizeof addends);
}
