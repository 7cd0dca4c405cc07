/* The wide sampler's trials in doubles, for any width of vector. kernels.h describes a trial. A
 * file defines LANES, includes this, and calls run_trials.
 *
 * Every double here is zero or at least 2^-400 in magnitude, so none takes a slow subnormal path.
 * Doubles are assembled from their words, so no conversion instruction sees a secret. Every width
 * rounds alike, so a multiplication and an addition are fused only where the product is exact. */
#ifndef GAUSS_CT_WIDE_TRIALS_H
#define GAUSS_CT_WIDE_TRIALS_H

#include <float.h>

#include "ct.h"
#include "fixed/kernels.h"
#include "fixed/wide_lanes.h"

#if FLT_EVAL_METHOD != 0 || defined(__FAST_MATH__)
#error "the wide sampler needs each operation rounded to a double, as written"
#endif

/* The high word of the double 2^exponent. */
#define HIGH_WORD(exponent) ((1023U + (exponent)) << 20)
/* Adding this rounds a small double to an integer, which lands in the low bits of the sum. */
#define ROUNDER 0x1.8p52

/* A vector of trials between their steps. */
typedef struct {
    f64pair height;     /* U, and then U - T[x] */
    u32v z;             /* z as if x were 0, and then z */
    f64pair t, rounded; /* the exponent's fraction, and its integer plus ROUNDER */
} trials;

/* Rounds U to a double. Each part fills the mantissa of a power of two, which is then taken off,
 * so a small U keeps all its bits. Only the last two additions are inexact. */
LANES_INLINE void unpack(trials *out, const u32v w[4], int strip_bits)
{
    const uint32_t y_mask = (1U << strip_bits) - 1;
    const u32v spare = (w[0] >> 20) << 12 | w[2] >> 20;
    const f64pair top = from_words((w[0] & 0xfffff) | HIGH_WORD(0), w[1]);
    const f64pair middle = from_words((w[2] & 0xfffff) | HIGH_WORD(-52), w[3]);
    const f64pair bottom = from_words(all_words(HIGH_WORD(-75)), spare & (0x7fffff & ~y_mask));

    UNROLLED_FOR (int h = 0; h < 2; h++) {
        out->height.half[h] =
            (top.half[h] - 1) + ((middle.half[h] - (0x1p-52 + 0x1p-75)) + bottom.half[h]);
    }
    out->z = (spare & y_mask) ^ (u32v)((i32v)w[0] >> 31);
}

/* Finds the strip with the largest T[x] <= U. Positive doubles sort as their bits do, and T has no
 * bits below those that the key keeps. */
LANES_INLINE void propose(trials *trial, const strip_index *strips, int strip_bits)
{
    const u32v entry = find_strip(high_words(trial->height) | GAUSS_WIDE_STRIP_MASK, strips);
    const f64pair start = from_words(entry & ~(uint32_t)GAUSS_WIDE_STRIP_MASK, all_words(0));

    trial->z ^= (entry & GAUSS_WIDE_STRIP_MASK) << all_words((uint32_t)strip_bits);
    UNROLLED_FOR (int h = 0; h < 2; h++) {
        trial->height.half[h] -= start.half[h]; /* exact */
    }
}

/* Cuts -z²/k², which is exact, into the nearest integer and the rest. */
LANES_INLINE void split_exponent(trials *trial, f64v scale)
{
    /* The mantissa holds z + 2^31, which is not negative. */
    const f64pair biased = from_words(all_words(HIGH_WORD(52)), trial->z ^ 0x80000000);

    UNROLLED_FOR (int h = 0; h < 2; h++) {
        const f64v z = biased.half[h] - (0x1p52 + 0x1p31), square = z * z;
        const f64v rounded = add_exact_product(square, scale, lanes_all(ROUNDER));

        trial->rounded.half[h] = rounded;
        trial->t.half[h] = add_exact_product(square, scale, ROUNDER - rounded);
    }
}

/* The polynomial's chain is the longest, so this many vectors take each of its steps together. */
#define ABREAST 4
#define EACH_ABREAST(result, value)                                                                \
    UNROLLED_FOR (int k = 0; k < ABREAST; k++) {                                                   \
        (result)[k] = in_turn(value);                                                              \
    }

/* C·2^t, the one inexact part of the weight. */
LANES_INLINE void scaled_power(f64v power[ABREAST], const f64v t[ABREAST],
                               const f64v c[GAUSS_WIDE_DEGREE + 1])
{
    f64v t2[ABREAST], lower[ABREAST];

    EACH_ABREAST(t2, t[k] * t[k])
    EACH_ABREAST(power, c[8] + c[9] * t[k] + c[10] * t2[k])
    EACH_ABREAST(lower, c[4] + c[5] * t[k] + (c[6] + c[7] * t[k]) * t2[k])
    EACH_ABREAST(power, (lower[k] + power[k] * (t2[k] * t2[k])) * (t2[k] * t2[k]))
    EACH_ABREAST(power, (c[2] + c[3] * t[k]) * t2[k] + power[k])
    EACH_ABREAST(power, c[0] + c[1] * t[k] + power[k])
}

/* Bit i is set if trial i is accepted. `power` is that of its two halves. */
LANES_INLINE unsigned judge(const trials *trial, const f64v power[2], f64v uniform_step)
{
    f64pair margin;

    UNROLLED_FOR (int h = 0; h < 2; h++) {
        /* Multiplies by 2 to the exponent's integer. */
        const f64v weight = (f64v)((u64v)power[h] + ((u64v)trial->rounded.half[h] << 52));
        /* Taking one step off rounds the number of accepting U down, even in the far tail. */
        margin.half[h] = trial->height.half[h] - (weight - uniform_step);
    }
    return word_signs(high_words(margin));
}

/* `meanwhile`, unless NULL, is called for each vector of trials, once its bytes are read. */
LANES_INLINE size_t run_trials(int32_t *out, const uint8_t *bytes, size_t batches,
                               const gauss_ct_wide_table *table, void (*meanwhile)(void *),
                               void *context)
{
    const size_t count = batches * GAUSS_CT_BATCH, vectors = (count + WORDS - 1) / WORDS;
    const int strip_bits = table->strip_bits;
    trials work[GAUSS_WIDE_MAX_BATCHES * GAUSS_CT_BATCH / WORDS];
    unsigned masks[GAUSS_WIDE_MAX_BATCHES * GAUSS_CT_BATCH / WORDS];
    f64v polynomial[GAUSS_WIDE_DEGREE + 1];
    strip_index strips;
    size_t accepted = 0;

    index_strips(&strips, table->strips);
    UNROLLED_FOR (int i = 0; i <= GAUSS_WIDE_DEGREE; i++) {
        polynomial[i] = lanes_all(table->polynomial[i]);
    }
    /* A trial is one long chain of dependent operations. Short loops let the processor overlap
     * several vectors, unless there is other work to overlap. */
    for (size_t i = 0; i < vectors; i++) {
        u32v w[4];
        load_rows(w, bytes, i, batches);
        unpack(&work[i], w, strip_bits);
        if (meanwhile != NULL) {
            propose(&work[i], &strips, strip_bits);
            meanwhile(context);
        }
    }
    for (size_t i = 0; meanwhile == NULL && i < vectors; i++) {
        propose(&work[i], &strips, strip_bits);
    }
    for (size_t i = 0; i < vectors; i++) {
        split_exponent(&work[i], lanes_all(table->exponent_scale));
    }
    for (size_t i = 0; i < vectors; i += 2) {
        /* An odd vector at the end is its own partner. */
        const trials *first = &work[i], *second = i + 1 < vectors ? first + 1 : first;
        const f64v t[ABREAST] = {first->t.half[0], first->t.half[1], second->t.half[0],
                                 second->t.half[1]};
        f64v power[ABREAST];

        scaled_power(power, t, polynomial);
        masks[i] = judge(first, power, lanes_all(table->uniform_step));
        masks[i + 1] = judge(second, power + 2, lanes_all(table->uniform_step));
    }
    /* Trials are independent, so which ones failed says nothing about the values kept. */
    CT_PUBLIC(masks, vectors * sizeof masks[0]);
    for (size_t i = 0; i < vectors; i++) {
        accepted += store_chosen(out + accepted, work[i].z, masks[i], count - i * WORDS);
    }
    return accepted;
}

#endif
