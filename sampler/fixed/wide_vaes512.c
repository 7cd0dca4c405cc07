/* Trials that make the next trials' random bytes as they go. AES keeps one vector port busy, and
 * the trials' first steps mostly the other. With 256-bit vectors this gains nothing on Ice Lake. */
#define LANES 8
#include "fixed/wide_trials.h"

#include "aes/vaes512.h"

/* Replaces the four vectors of bytes that a vector of trials has read. With fewer in flight, Zen 4
 * waits on the latency of each round. */
LANES_INLINE void refill_four_vectors(void *next)
{
    _Static_assert(4 * sizeof(blocks) * GAUSS_CT_BATCH == (size_t)WORDS * GAUSS_BATCH_BYTES,
                   "every byte is replaced");
    continue_keystream(next, 4);
}

size_t gauss_wide_refill_vaes512(int32_t *out, uint8_t *bytes, const gauss_ct_wide_table *table,
                                 base_stream *stream)
{
    keystream next =
        begin_keystream(bytes, (size_t)GAUSS_WIDE_MAX_BATCHES * GAUSS_BATCH_BYTES, stream);

    return run_trials(out, bytes, GAUSS_WIDE_MAX_BATCHES, table, refill_four_vectors, &next);
}
