/* X25519 on lib25519's x86 code. Its assembly leaves secrets in the vector registers, and their
 * upper halves in use, which would slow later SSE code. So each function clears them. */
#include <immintrin.h>
#include <string.h>

#include "x25519/lib25519_names.h"
#include "x25519/x25519_kernels.h"

#define BYTES BASE_X25519_BYTES

/* A four-lane ladder takes less time than three single ones. */
#define LANES 4
#define MAX_WIDTH 8
#define LEAST_BATCH 3

void base_x25519_public_lib25519(uint8_t *point, const uint8_t *secret)
{
    uint8_t scalar[BYTES];

    /* Clamps as RFC 7748 does, and asks for the Montgomery form. */
    memcpy(scalar, secret, BYTES);
    scalar[0] &= 0xf8;
    scalar[BYTES - 1] |= 0x40 | 0x80;
    base_lib25519_nG(point, scalar);
    _mm256_zeroall();
}

/* `ladder` takes `width` inputs at once, and gives results for the first LANES. */
static void agree(uint8_t *shared, const base_x25519_pair *pairs, size_t count,
                  lib25519_batch_fn *ladder, long long width)
{
    size_t done = 0;

    while (count - done >= LEAST_BATCH) {
        const size_t batch = count - done < LANES ? count - done : LANES;
        uint8_t secrets[MAX_WIDTH * BYTES] = {0}, points[MAX_WIDTH * BYTES] = {0};
        uint8_t results[MAX_WIDTH * BYTES];

        for (size_t i = 0; i < batch; i++) {
            memcpy(secrets + i * BYTES, pairs[done + i].secret, BYTES);
            memcpy(points + i * BYTES, pairs[done + i].point, BYTES);
        }
        ladder(results, secrets, points, width);
        memcpy(shared + done * BYTES, results, batch * BYTES);
        done += batch;
    }
    for (; done < count; done++) {
        base_lib25519_nP(shared + done * BYTES, pairs[done].secret, pairs[done].point);
    }
    _mm256_zeroall();
}

void base_x25519_agree_lib25519(uint8_t *shared, const base_x25519_pair *pairs, size_t count)
{
    agree(shared, pairs, count, base_lib25519_nPbatch, LANES);
}

void base_x25519_agree_lib25519_ifma(uint8_t *shared, const base_x25519_pair *pairs, size_t count)
{
    agree(shared, pairs, count, base_lib25519_nPbatch_ifma, MAX_WIDTH);
    /* AVX-512's further registers, which VZEROALL spares and this file's own code never uses. */
    __asm__ volatile(".irp i, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
                     "vpxord %xmm\\i, %xmm\\i, %xmm\\i\n"
                     ".endr");
}
