/* Moving 64-bit values between the lanes of vectors, for the layers of an NTT that lie within one.
 * Nothing here looks at the values, so it serves integers as well as doubles. */
#ifndef AKE_RING_LANES_AVX2_H
#define AKE_RING_LANES_AVX2_H

#include <immintrin.h>

#define KERNEL_INLINE static inline __attribute__((always_inline))

KERNEL_INLINE __m256d vec_reversed(__m256d a)
{
    return _mm256_permute4x64_pd(a, 0x1b);
}

/* (a0 a1 a2 a3), (b0 b1 b2 b3) <-> (a0 b0 a2 b2), (a1 b1 a3 b3) */
KERNEL_INLINE void exchange_lanes(__m256d *a, __m256d *b)
{
    __m256d even = _mm256_unpacklo_pd(*a, *b);
    *b = _mm256_unpackhi_pd(*a, *b);
    *a = even;
}

/* Eight values as x = (0 1 4 5) and y = (2 3 6 7). Loads and stores cost less than shuffles. */
KERNEL_INLINE void load_pairs(__m256d *x, __m256d *y, const void *from)
{
    const double *values = from;
    *x = _mm256_loadu2_m128d(values + 4, values);
    *y = _mm256_loadu2_m128d(values + 6, values + 2);
}

KERNEL_INLINE void store_pairs(void *to, __m256d x, __m256d y)
{
    double *values = to;
    _mm256_storeu2_m128d(values + 4, values, x);
    _mm256_storeu2_m128d(values + 6, values + 2, y);
}

/* (first, first, second, second) */
KERNEL_INLINE __m256d doubled(const void *first, const void *second)
{
    return (__m256d)_mm256_blend_epi32(_mm256_broadcastq_epi64(_mm_loadl_epi64(first)),
                                       _mm256_broadcastq_epi64(_mm_loadl_epi64(second)), 0xf0);
}

#endif
