/* The NTT and its inverse, in doubles.
 *
 * Bounds are multiples of q. A butterfly on values of at most A < 4 gives at most A + 1/2 + A/16,
 * or 1 + A/16 if it reduces x first. Over the eleven layers, reducing in the seventh and the last:
 *
 *     0.51  1.04  1.60  2.20  2.84  3.52  1.22  1.80  2.41  3.07  1.20 */
#include "ring/double_avx2.h"

/* (x, y) <- (x + w·y, x - w·y) */
KERNEL_INLINE void butterfly(__m256d *x, __m256d *y, __m256d w, bool reduce, vec_modulus m)
{
    __m256d t = vec_mul(*y, w, m);
    __m256d u = reduce ? vec_reduce(*x, m) : *x;
    *x = u + t;
    *y = u - t;
}

/* (x, y) <- (x + y, w·(y - x)). Loose inputs give loose results. */
KERNEL_INLINE void inverse_butterfly(__m256d *x, __m256d *y, __m256d w, vec_modulus m)
{
    __m256d difference = *y - *x;
    *x = vec_reduce(*x + *y, m);
    *y = vec_mul(difference, w, m);
}

KERNEL_INLINE __m256d convert(const int32_t *coefficients)
{
    return _mm256_cvtepi32_pd(_mm_loadu_si128((const __m128i *)coefficients));
}

/* Two layers on block k of the first, whose quarters are `stride` vectors long. */
KERNEL_INLINE void two_layers(__m256d *block, size_t stride, size_t k, bool reduce,
                              const double *twiddles, vec_modulus m)
{
    const __m256d w = _mm256_set1_pd(twiddles[k]);
    const __m256d w_low = _mm256_set1_pd(twiddles[2 * k]);
    const __m256d w_high = _mm256_set1_pd(twiddles[2 * k + 1]);

    for (__m256d *v = block; v < block + stride; v++) {
        __m256d a = v[0], b = v[stride], c = v[2 * stride], d = v[3 * stride];
        butterfly(&a, &c, w, false, m);
        butterfly(&b, &d, w, false, m);
        butterfly(&a, &b, w_low, reduce, m);
        butterfly(&c, &d, w_high, reduce, m);
        v[0] = a;
        v[stride] = b;
        v[2 * stride] = c;
        v[3 * stride] = d;
    }
}

KERNEL_INLINE void pass(__m256d *poly, size_t vectors, size_t stride, bool reduce,
                        const double *twiddles, vec_modulus m)
{
    const size_t blocks = vectors / (4 * stride);

    for (size_t i = 0; i < blocks; i++) {
        two_layers(poly + 4 * stride * i, stride, blocks + i, reduce, twiddles, m);
    }
}

/* The two layers within a vector. One loop each keeps enough butterflies in flight. */
KERNEL_INLINE void last_layers(__m256d *poly, size_t vectors, const double *twiddles, vec_modulus m)
{
    for (size_t i = 0; i < vectors; i += 2) {
        __m256d x, y;
        load_pairs(&x, &y, &poly[i]);
        butterfly(&x, &y, doubled(&twiddles[vectors + i], &twiddles[vectors + i + 1]), false, m);
        exchange_lanes(&x, &y);
        poly[i] = x;
        poly[i + 1] = y;
    }
    for (size_t i = 0; i < vectors; i += 2) {
        __m256d x = poly[i], y = poly[i + 1];
        butterfly(&x, &y, _mm256_loadu_pd(&twiddles[2 * (vectors + i)]), true, m);
        exchange_lanes(&x, &y);
        store_pairs(&poly[i], x, y);
    }
}

void ake_ring_avx2_ntt(ring_poly *out, const int32_t *coefficients, const ake_ring *ring)
{
    const double *twiddles = ((const double_tables *)ring->tables)->twiddles;
    const vec_modulus m = vec_modulus_of(ring);
    const size_t vectors = ring->params.n / 4;
    __m256d *poly = (__m256d *)out;

    /* n = 2048 has one layer more than n = 1024. The coefficients are tiny beside q. */
    if (vectors == 512) {
        const __m256d w = _mm256_set1_pd(twiddles[1]);
        for (size_t i = 0; i < 256; i++) {
            __m256d x = convert(coefficients + 4 * i), y = convert(coefficients + 4 * (i + 256));
            butterfly(&x, &y, w, false, m);
            poly[i] = x;
            poly[i + 256] = y;
        }
    } else {
        for (size_t i = 0; i < vectors; i++) {
            poly[i] = convert(coefficients + 4 * i);
        }
    }
    pass(poly, vectors, 64, false, twiddles, m);
    pass(poly, vectors, 16, false, twiddles, m);
    pass(poly, vectors, 4, true, twiddles, m);
    pass(poly, vectors, 1, false, twiddles, m);
    last_layers(poly, vectors, twiddles, m);
}

/* An exchange runs this once for every eight forward transforms, so it is the plain radix-2 form.
 * Read backwards, a layer's twiddle factors are their own negated inverses. */
void ake_ring_avx2_inverse_ntt(ring_poly *poly, const ake_ring *ring)
{
    const double_tables *tables = ring->tables;
    const double *twiddles = tables->twiddles;
    const vec_modulus m = vec_modulus_of(ring);
    const size_t vectors = ring->params.n / 4;
    __m256d *v = (__m256d *)poly;

    size_t k = 4 * vectors - 1;
    for (size_t i = 0; i < vectors; i += 2, k -= 4) {
        __m256d x, y;
        load_pairs(&x, &y, &v[i]);
        exchange_lanes(&x, &y);
        inverse_butterfly(&x, &y, vec_reversed(_mm256_loadu_pd(&twiddles[k - 3])), m);
        exchange_lanes(&x, &y);
        v[i] = x;
        v[i + 1] = y;
    }
    for (size_t i = 0; i < vectors; i += 2, k -= 2) {
        __m256d x = v[i], y = v[i + 1];
        inverse_butterfly(&x, &y, doubled(&twiddles[k], &twiddles[k - 1]), m);
        store_pairs(&v[i], x, y);
    }
    for (size_t half = 1; half < vectors; half *= 2) {
        for (__m256d *block = v; block < v + vectors; block += 2 * half) {
            const __m256d w = _mm256_set1_pd(twiddles[k--]);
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
