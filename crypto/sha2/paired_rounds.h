/* The rounds of SHA-256 and SHA-512 for one or two streams, in 256-bit x86 vectors.
 *
 * So few streams would leave most lanes idle, so the two halves of a round go side by side instead.
 * With e[t] and a[t] for the values before round t,
 *
 *     e[t+1] = Σ1(e[t])   + Ch(e[t], e[t-1], e[t-2])    + a[t-3] + e[t-3] + K[t] + W[t]
 *     a[t-1] = Σ0(a[t-2]) + Maj(a[t-2], a[t-3], a[t-4]) + e[t-1] - a[t-5]
 *
 * So with a two rounds behind e, the pairs v[t] = (e[t], a[t-2]) follow one rule, in which neither
 * half waits for the other:
 *
 *     v[t+1] = Σ(v[t]) + F(v[t], v[t-1], v[t-2]) + swap(v[t-1]) ± v[t-3] + (K[t] + W[t], 0)
 *
 * A vector holds one pair for each stream. SHA-256 ignores the high half of each 64-bit lane. */
#ifndef BASE_SHA2_PAIRED_ROUNDS_H
#define BASE_SHA2_PAIRED_ROUNDS_H

#include <immintrin.h>
#include <stdint.h>

typedef uint64_t pairs __attribute__((vector_size(32)));
#define PAIRS(e, a) ((pairs){e, a, e, a})

/* (Σ1(e), Σ0(a)). The including file defines it. */
static inline pairs big_sigmas(pairs v);

/* Takes e from the first and a from the second. */
static inline pairs join(pairs with_e, pairs with_a)
{
    return (pairs)_mm256_blend_epi32((__m256i)with_e, (__m256i)with_a, 0xcc);
}

/* Keeps the compiler from regrouping terms, which would lengthen the path from v[t] to v[t+1]. */
static inline pairs in_order(pairs v)
{
    __asm__("" : "+v"(v));
    return v;
}

/* v[t+1], from v[t] to v[t-3]. `addends` has each stream's K[t] + W[t] in the place of e. */
static inline pairs next_pairs(pairs v0, pairs v1, pairs v2, pairs v3, pairs addends)
{
    const pairs swapped = (pairs)_mm256_shuffle_epi32((__m256i)v1, _MM_SHUFFLE(1, 0, 3, 2));
    /* -a is its complement plus one. */
    const pairs addend = join(addends, PAIRS(0, 1));
    const pairs known = in_order(in_order((v3 ^ PAIRS(0, UINT64_MAX)) + addend) + swapped);
    /* Ch(e, f, g) = g ^ (e & (f ^ g)), and Maj(a, b, c) = (b & c) ^ (a & (b ^ c)). */
    const pairs f = in_order(v2 & (v1 | PAIRS(UINT64_MAX, 0))) ^ (v0 & in_order(v1 ^ v2));

    return big_sigmas(v0) + in_order(known + f);
}

/* Gives the addends of round t. It is called once for each round, in order. */
typedef pairs addends_fn(void *schedule, size_t t);

/* `state` has the pairs (e, a), (f, b), (g, c) and (h, d). */
static inline __attribute__((always_inline)) void run_rounds(pairs state[4], size_t rounds,
                                                             addends_fn *addends, void *schedule)
{
    pairs v3 = state[3], v2 = state[2], v1 = join(state[1], v3), v0 = join(state[0], v2);

    /* In the first two rounds, a takes the values that it has yet to pass through. */
#pragma GCC unroll 80
    for (size_t t = 0; t < rounds; t++) {
        const pairs next = next_pairs(v0, v1, v2, v3, addends(schedule, t));
        v3 = v2, v2 = v1, v1 = v0, v0 = t < 2 ? join(next, state[1 - t]) : next;
    }
    /* Two more let it catch up. */
    const pairs with_b = next_pairs(v0, v1, v2, v3, PAIRS(0, 0));
    const pairs with_a = next_pairs(with_b, v0, v1, v2, PAIRS(0, 0));

    state[0] += join(v0, with_a);
    state[1] += join(v1, with_b);
    state[2] += join(v2, v0);
    state[3] += join(v3, v1);
}

#endif
