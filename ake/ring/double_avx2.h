/* Exact arithmetic on four doubles at once, modulo a q within 2^15 below 2^50. For such a q, the
 * double nearest 1/q has a relative error under 2^-69, which the bounds here round away.
 *
 * Every double holds an integer below 2^53, so none is subnormal and each operation takes a fixed
 * time. Between kernels a value is "loose": its magnitude is at most 1.2q. The thread must round
 * to nearest. */
#ifndef AKE_RING_DOUBLE_AVX2_H
#define AKE_RING_DOUBLE_AVX2_H

#include "ring/lanes_avx2.h"
#include "ring/modulus.h"
#include "ring/ring.h"

typedef struct {
    modulus m;
    double q, inverse_q, inverse_n;
    double twiddles[]; /* centred */
} double_tables;

typedef struct {
    __m256d q, inverse_q;
} vec_modulus;

void ake_ring_avx2_ntt(ring_poly *out, const int32_t *coefficients, const ake_ring *ring);
void ake_ring_avx2_inverse_ntt(ring_poly *poly, const ake_ring *ring);

KERNEL_INLINE vec_modulus vec_modulus_of(const ake_ring *ring)
{
    const double_tables *tables = ring->tables;
    return (vec_modulus){_mm256_set1_pd(tables->q), _mm256_set1_pd(tables->inverse_q)};
}

/* 1.5·2^52. Adding it to a double of magnitude below 2^51 rounds that to an integer, and leaves the
 * integer in the low bits of the mantissa. */
KERNEL_INLINE __m256d vec_magic(void)
{
    return _mm256_set1_pd(0x1.8p52);
}

KERNEL_INLINE __m256i vec_to_integer(__m256d a)
{
    return _mm256_sub_epi64(_mm256_castpd_si256(a + vec_magic()), _mm256_castpd_si256(vec_magic()));
}

KERNEL_INLINE __m256d vec_from_integer(__m256i a)
{
    return _mm256_castsi256_pd(_mm256_add_epi64(a, _mm256_castpd_si256(vec_magic()))) - vec_magic();
}

KERNEL_INLINE __m256d vec_abs(__m256d a)
{
    return _mm256_andnot_pd(_mm256_set1_pd(-0.0), a);
}

#define VEC_ASSERT_BELOW(a, bound)                                                                 \
    assert(_mm256_movemask_pd(_mm256_cmp_pd(vec_abs(a), (bound), _CMP_LT_OQ)) == 15)

/* a - q·round(a/q), for |a| < 2^51·q.
 *
 * For |a| < 2^53 that is exactly cen(a), because a/q is at least 1/(2q) > 2^-51 from a tie. */
KERNEL_INLINE __m256d vec_reduce(__m256d a, vec_modulus m)
{
    VEC_ASSERT_BELOW(a, m.q * 0x1p51);
    __m256d quotient = _mm256_fmadd_pd(a, m.inverse_q, vec_magic()) - vec_magic();
    return _mm256_fnmadd_pd(quotient, m.q, a);
}

/* a·b mod q. For |a·b| = P·q² with P < 2, the result is at most (1/2 + P/8)·q.
 *
 * `high + low` is the exact product. Reducing the high part leaves q/2, and the low part is at
 * most 2^-53·P·q² < P·q/8. */
KERNEL_INLINE __m256d vec_mul(__m256d a, __m256d b, vec_modulus m)
{
    __m256d high = a * b;
    __m256d low = _mm256_fmsub_pd(a, b, high);
    return vec_reduce(high, m) + low;
}

#endif
