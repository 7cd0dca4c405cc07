/* The NTT and its inverse, in doubles. A pass holds up to eight vectors in registers and applies up
 * to three layers to them; the two layers within a vector have a pass of their own. */
#include "ring/double_avx2.h"

#define UNROLLED _Pragma("GCC unroll 8")

/* (x, y) <- (x + w·y, x - w·y).
 *
 * With |x| and |y| at most A·q and A < 4, the results are at most (A + 1/2 + A/8)·q, or
 * (1 + A/8)·q if x is reduced first. */
KERNEL_INLINE void butterfly(__m256d *x, __m256d *y, __m256d w, bool reduce, vec_modulus m)
{
    __m256d t = vec_mul(*y, w, m);
    __m256d u = reduce ? vec_reduce(*x, m) : *x;
    *x = u + t;
    *y = u - t;
}

/* (x, y) <- (x + y, w·(y - x)). Loose inputs give results of at most 0.83q. */
KERNEL_INLINE void inverse_butterfly(__m256d *x, __m256d *y, __m256d w, vec_modulus m)
{
    __m256d difference = *y - *x;
    *x = vec_reduce(*x + *y, m);
    *y = vec_mul(difference, w, m);
}

/* Applies `layers` layers to the 2^layers vectors of v, which lie across block k of the first. */
KERNEL_INLINE void forward_layers(__m256d *v, unsigned layers, bool reduce_last,
                                  const double *twiddles, size_t k, vec_modulus m)
{
    UNROLLED
    for (unsigned layer = 0; layer < layers; layer++) {
        const size_t half = (size_t)1 << (layers - 1 - layer);
        UNROLLED
        for (size_t pair = 0; pair < (size_t)1 << (layers - 1); pair++) {
            const size_t block = pair / half, i = pair + block * half;
            butterfly(&v[i], &v[i + half], _mm256_set1_pd(twiddles[(k << layer) + block]),
                      reduce_last && half == 1, m);
        }
    }
}

/* The first pass, which also converts the coefficients. They are tiny beside q, so three layers
 * bring A to 0.51, 1.07 and 1.70. */
KERNEL_INLINE void first_pass(__m256d *out, const int32_t *coefficients, unsigned layers,
                              size_t vectors, const double *twiddles, vec_modulus m)
{
    const size_t count = (size_t)1 << layers, stride = vectors >> layers;

    for (size_t i = 0; i < stride; i++) {
        __m256d v[8];
        UNROLLED
        for (size_t j = 0; j < count; j++) {
            const __m128i *in = (const __m128i *)coefficients + i + j * stride;
            v[j] = _mm256_cvtepi32_pd(_mm_loadu_si128(in));
        }
        forward_layers(v, layers, false, twiddles, 1, m);
        UNROLLED
        for (size_t j = 0; j < count; j++) {
            out[i + j * stride] = v[j];
        }
    }
}

/* Three layers on each block of 8·stride vectors. A goes from 1.70 to 2.42, 3.22 and 1.41. */
KERNEL_INLINE void middle_pass(__m256d *poly, size_t stride, size_t vectors, const double *twiddles,
                               vec_modulus m)
{
    const size_t blocks = vectors / (8 * stride);

    for (size_t block = 0; block < blocks; block++, poly += 8 * stride) {
        for (size_t i = 0; i < stride; i++) {
            __m256d v[8];
            UNROLLED
            for (size_t j = 0; j < 8; j++) {
                v[j] = poly[i + j * stride];
            }
            forward_layers(v, 3, true, twiddles, blocks + block, m);
            UNROLLED
            for (size_t j = 0; j < 8; j++) {
                poly[i + j * stride] = v[j];
            }
        }
    }
}

/* (a0 a1 a2 a3), (b0 b1 b2 b3) <-> (a0 a1 b0 b1), (a2 a3 b2 b3) */
KERNEL_INLINE void exchange_halves(__m256d *a, __m256d *b)
{
    __m256d low = _mm256_insertf128_pd(*a, _mm256_castpd256_pd128(*b), 1);
    *b = _mm256_permute2f128_pd(*a, *b, 0x31);
    *a = low;
}

/* (a0 a1 a2 a3), (b0 b1 b2 b3) <-> (a0 b0 a2 b2), (a1 b1 a3 b3) */
KERNEL_INLINE void exchange_lanes(__m256d *a, __m256d *b)
{
    __m256d even = _mm256_unpacklo_pd(*a, *b);
    *b = _mm256_unpackhi_pd(*a, *b);
    *a = even;
}

/* The two layers within a vector. A goes from 1.41 to 2.09 and 1.27, which is loose. */
KERNEL_INLINE void last_pass(__m256d *poly, size_t vectors, const double *twiddles, vec_modulus m)
{
    for (size_t i = 0; i < vectors; i += 8) {
        __m256d v[8];
        UNROLLED
        for (size_t j = 0; j < 8; j += 2) {
            __m256d w = _mm256_permute4x64_pd(_mm256_loadu_pd(twiddles + vectors + i + j), 0x50);
            v[j] = poly[i + j];
            v[j + 1] = poly[i + j + 1];
            exchange_halves(&v[j], &v[j + 1]);
            butterfly(&v[j], &v[j + 1], w, false, m);
        }
        UNROLLED
        for (size_t j = 0; j < 8; j += 2) {
            exchange_lanes(&v[j], &v[j + 1]);
            butterfly(&v[j], &v[j + 1], _mm256_loadu_pd(twiddles + 2 * (vectors + i + j)), true, m);
        }
        UNROLLED
        for (size_t j = 0; j < 8; j += 2) {
            exchange_lanes(&v[j], &v[j + 1]);
            exchange_halves(&v[j], &v[j + 1]);
            poly[i + j] = v[j];
            poly[i + j + 1] = v[j + 1];
        }
    }
}

void ake_ring_avx2_ntt(ring_poly *out, const int32_t *coefficients, const ake_ring *ring)
{
    const double *twiddles = ((const double_tables *)ring->tables)->twiddles;
    const vec_modulus m = vec_modulus_of(ring);
    const size_t vectors = ring->params.n / 4;
    __m256d *poly = (__m256d *)out;

    if (vectors == 512) {
        first_pass(poly, coefficients, 3, 512, twiddles, m);
    } else {
        first_pass(poly, coefficients, 2, 256, twiddles, m);
    }
    middle_pass(poly, 8, vectors, twiddles, m);
    middle_pass(poly, 1, vectors, twiddles, m);
    last_pass(poly, vectors, twiddles, m);
}

/* An exchange runs this once for every eight forward transforms, so it is the plain radix-2 form.
 * Read backwards, a layer's twiddle factors are their own negated inverses. */
void ake_ring_avx2_inverse_ntt(ring_poly *poly, const ake_ring *ring)
{
    const double_tables *tables = ring->tables;
    const vec_modulus m = vec_modulus_of(ring);
    const size_t vectors = ring->params.n / 4;
    __m256d *v = (__m256d *)poly;

    for (size_t i = 0; i < vectors; i += 2) {
        __m256d x = v[i], y = v[i + 1];
        __m256d w = _mm256_loadu_pd(tables->twiddles + 4 * vectors - 4 - 2 * i);
        exchange_halves(&x, &y);
        exchange_lanes(&x, &y);
        inverse_butterfly(&x, &y, _mm256_permute4x64_pd(w, 0x1b), m);
        exchange_lanes(&x, &y);
        v[i] = x;
        v[i + 1] = y;
    }
    for (size_t i = 0; i < vectors; i += 2) {
        __m256d x = v[i], y = v[i + 1];
        __m256d w = _mm256_loadu_pd(tables->twiddles + 2 * vectors - 2 - i);
        inverse_butterfly(&x, &y, _mm256_permute4x64_pd(w, 0x05), m);
        exchange_halves(&x, &y);
        v[i] = x;
        v[i + 1] = y;
    }
    size_t k = vectors - 1;
    for (size_t half = 1; half < vectors; half *= 2) {
        for (__m256d *block = v; block < v + vectors; block += 2 * half) {
            const __m256d w = _mm256_set1_pd(tables->twiddles[k--]);
            for (size_t i = 0; i < half; i++) {
                inverse_butterfly(&block[i], &block[i + half], w, m);
            }
        }
    }
    const __m256d inverse_n = _mm256_set1_pd(tables->inverse_n);
    for (size_t i = 0; i < vectors; i++) {
        v[i] = vec_mul(v[i], inverse_n, m);
    }
}
