/* The functions that turn random bytes into samples. Nothing here needs alignment.
 *
 * Each kernel for an instruction set gives the same result as the `_portable` one, which defines
 * it. */
#ifndef GAUSS_CT_KERNELS_H
#define GAUSS_CT_KERNELS_H

#include "cpu.h"
#include "fixed/tables.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes for one batch of GAUSS_CT_BATCH narrow samples or wide trials. */
#define GAUSS_BATCH_BYTES 128

/* Each sample takes a little-endian 128-bit number. Bit 127 is the sign, and the magnitude is the
 * number of the table's tails that exceed the rest. */
typedef void gauss_narrow_fn(int32_t *out, const uint8_t *bytes, size_t batches,
                             const gauss_narrow_table *table);
gauss_narrow_fn gauss_narrow_portable, gauss_narrow_avx2;

/* Replaces each random word with its sample. */
typedef void gauss_challenge_fn(int32_t *words, size_t batches);
gauss_challenge_fn gauss_challenge_portable, gauss_challenge_avx2;

/* Runs at most GAUSS_WIDE_MAX_BATCHES batches of trials, writes the accepted candidates in order,
 * and returns their number. Uses GAUSS_CT_BATCH · batches entries of `out` whatever that number.
 *
 * A batch is four rows of eight little-endian 32-bit words, and trial i takes column i, w0 to w3.
 * With b = strip_bits:
 *
 *     U, from the top    w0[19:0], w1, w2[19:0], w3, spare[22:b]
 *     spare              w0[31:20], w2[31:20]
 *     sign               spare[23]
 *     y                  spare[b-1:0]
 *
 * U picks the strip x with the largest T[x] <= U. The candidate z is m = x·2^b + y, or -m - 1 if
 * the sign is set. It is accepted if U - T[x] < C·ρ(z) - uniform_step. */
#define GAUSS_WIDE_MAX_BATCHES 16
typedef size_t gauss_wide_fn(int32_t *out, const uint8_t *bytes, size_t batches,
                             const gauss_ct_wide_table *table);
gauss_wide_fn gauss_wide_portable, gauss_wide_avx2, gauss_wide_avx512, gauss_wide_neon;

/* Runs GAUSS_WIDE_MAX_BATCHES batches as above, and replaces `bytes` with as many from `stream`.
 * That must be an AES stream with nothing buffered, as base_stream_expose_aes leaves it. */
typedef size_t gauss_wide_refill_fn(int32_t *out, uint8_t *bytes, const gauss_ct_wide_table *table,
                                    base_stream *stream);
gauss_wide_refill_fn gauss_wide_refill_vaes512;

/* The same trials without floating point, to the same accuracy. It rounds differently, so about one
 * trial in 2^50 goes the other way. */
gauss_wide_fn gauss_wide_integer;
#ifndef BASE_USES_DOUBLES
#define gauss_wide_portable gauss_wide_integer
#endif

#ifdef __cplusplus
}
#endif
#endif
