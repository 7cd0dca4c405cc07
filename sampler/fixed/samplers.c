/* Feeds the stream to the kernels. What a call consumes is decided here, for every back end. */
#include <assert.h>
#include <string.h>

#include "dispatch.h"
#include "fixed/kernels.h"

KERNEL_SLOT(gauss_narrow_fn, narrow_kernel, gauss_narrow_portable,
            ON_X86_64(BASE_CPU_AVX2, gauss_narrow_avx2))
KERNEL_SLOT(gauss_challenge_fn, challenge_kernel, gauss_challenge_portable,
            ON_X86_64(BASE_CPU_AVX2, gauss_challenge_avx2))
KERNEL_SLOT(gauss_wide_fn, wide_kernel, gauss_wide_portable,
            ON_X86_64(BASE_CPU_AVX2, gauss_wide_avx2),
            ON_X86_64(BASE_CPU_AVX512, gauss_wide_avx512),
            ON_AARCH64(BASE_CPU_NEON, gauss_wide_neon))
/* NULL leaves the stream and the trials to take turns. */
KERNEL_SLOT(gauss_wide_refill_fn, wide_refill_kernel, NULL,
            ON_X86_64(BASE_CPU_VAES | BASE_CPU_AVX512, gauss_wide_refill_vaes512))

#ifndef NDEBUG
static bool within_vartime(const int32_t *samples, size_t count, int32_t largest)
{
    for (size_t i = 0; i < count; i++) {
        if (samples[i] < -largest || samples[i] > largest) {
            return false;
        }
    }
    return true;
}
#endif

#define BUFFER_BATCHES GAUSS_WIDE_MAX_BATCHES

/* Reads as many batches as fit both the buffer and `room` samples, and returns their number. */
static size_t read_batches(uint8_t *bytes, size_t room, base_stream *stream)
{
    size_t batches = room / GAUSS_CT_BATCH;

    if (batches > BUFFER_BATCHES) {
        batches = BUFFER_BATCHES;
    }
    base_stream_read(bytes, batches * GAUSS_BATCH_BYTES, stream);
    return batches;
}

static void draw_narrow(int32_t *out, size_t count, const gauss_narrow_table *table,
                        base_stream *stream)
{
    _Alignas(32) uint8_t bytes[BUFFER_BATCHES * GAUSS_BATCH_BYTES];

    assert(count % GAUSS_CT_BATCH == 0);
    for (size_t done = 0; count - done >= GAUSS_CT_BATCH;) {
        size_t batches = read_batches(bytes, count - done, stream);

        narrow_kernel()(out + done, bytes, batches, table);
        done += batches * GAUSS_CT_BATCH;
    }
    assert(within_vartime(out, count, (int32_t)table->count));
}

void gauss_ct_narrow(int32_t *out, size_t count, base_stream *stream)
{
    draw_narrow(out, count, &gauss_narrow_ake15, stream);
}

void gauss_ct_bcns15(int32_t *out, size_t count, base_stream *stream)
{
    draw_narrow(out, count, &gauss_narrow_bcns15, stream);
}

void gauss_ct_challenge(int32_t *out, size_t count, base_stream *stream)
{
    assert(count % GAUSS_CT_BATCH == 0);
    base_stream_read((uint8_t *)out, count * sizeof *out, stream);
    challenge_kernel()(out, count / GAUSS_CT_BATCH);
    assert(within_vartime(out, count, GAUSS_CT_CHALLENGE_MAX));
}

void gauss_ct_wide(int32_t *out, size_t count, const gauss_ct_wide_table *table,
                   base_stream *stream)
{
    _Alignas(64) uint8_t bytes[BUFFER_BATCHES * GAUSS_BATCH_BYTES];
    gauss_wide_fn *const kernel = wide_kernel();
    gauss_wide_refill_fn *const refilling = wide_refill_kernel();
    const size_t two_buffers = (size_t)2 * BUFFER_BATCHES * GAUSS_CT_BATCH;
    size_t done = 0;

    assert(count % GAUSS_CT_BATCH == 0);
    /* While a second buffer is needed whatever the first gives, it may be made early. */
    if (refilling != NULL && count >= two_buffers && base_stream_expose_aes(stream)) {
        _Static_assert(sizeof bytes % BASE_STREAM_CHUNK_BYTES == 0, "this read buffers nothing");
        base_stream_read(bytes, sizeof bytes, stream);
        while (count - done >= two_buffers) {
            done += refilling(out + done, bytes, table, stream);
        }
        done += kernel(out + done, bytes, BUFFER_BATCHES, table);
    }
    /* No more trials than samples still wanted, so every batch read here is needed in full. */
    while (count - done >= GAUSS_CT_BATCH) {
        size_t batches = read_batches(bytes, count - done, stream);
        done += kernel(out + done, bytes, batches, table);
    }
    /* The last few samples come a batch at a time, and the last batch's surplus is dropped. */
    while (done < count) {
        int32_t accepted[GAUSS_CT_BATCH];
        size_t batches = read_batches(bytes, GAUSS_CT_BATCH, stream);
        size_t found = kernel(accepted, bytes, batches, table);
        size_t taken = found < count - done ? found : count - done;

        memcpy(out + done, accepted, taken * sizeof *out);
        done += taken;
    }
    assert(within_vartime(out, count, GAUSS_WIDE_STRIPS << table->strip_bits));
}
