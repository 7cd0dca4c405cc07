#include "ake15/key_check.h"

/* At most 2^12·2^14 in magnitude. Sixteen-bit operands let compilers vectorise this well. */
static int32_t dot(const int16_t *a, const int16_t *b, size_t len)
{
    int32_t sum = 0;

    for (size_t i = 0; i < len; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* Coefficient k of v(X)·v(1/X), where X^n = -1. */
static int64_t autocorrelation(const int16_t *v, size_t k, size_t n)
{
    return dot(v, v + k, n - k) - dot(v + n - k, v, k);
}

bool ake15_key_check(int16_t *scratch, const int8_t *secret, const ake15_set *set)
{
    const size_t n = set->ring.n;
    const int16_t *s = scratch, *e = scratch + n;

    for (size_t i = 0; i < 2 * n; i++) {
        scratch[i] = (int16_t)secret[i];
    }
    uint64_t norm = (uint64_t)(autocorrelation(s, 0, n) + autocorrelation(e, 0, n));

    /* A_(n-k) = -A_k, so half the terms give the sum. No |A_k| exceeds A_0, so it can wrap only
     * for a key whose norm fails anyway. */
    uint64_t correlation = 0;
    for (size_t k = 1; k < n / 2; k++) {
        int64_t term = autocorrelation(s, k, n) + autocorrelation(e, k, n);
        correlation += 2 * (uint64_t)(term * term);
    }
    return ~(ct_mask_less(set->max_norm, norm) | ct_mask_less(set->max_correlation, correlation)) &
           1;
}
