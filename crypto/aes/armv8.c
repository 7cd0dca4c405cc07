/* AES and GHASH with AArch64's AES and PMULL instructions. */
#include <arm_neon.h>
#include <stdint.h>

#define TIER(name) name##_armv8
typedef uint64_t blocks __attribute__((vector_size(16)));

#include "aes/expand.h"
#include "aes/gcm_lanes.h"

/* With four equal columns ShiftRows does nothing, which leaves SubWord. */
static inline uint32_t sub_word(uint32_t word)
{
    return ((uint32x4_t)vaeseq_u8((uint8x16_t)vdupq_n_u32(word), vdupq_n_u8(0)))[0];
}

KERNEL_INLINE blocks repeat(const void *block)
{
    return load(block);
}

/* The instructions add a round key first, so each step lags x86's by one. */
KERNEL_INLINE blocks aes_step(blocks x, const uint8_t *round_keys, size_t round)
{
    if (round == 0) {
        return x;
    }
    return (blocks)vaesmcq_u8(
        vaeseq_u8((uint8x16_t)x, vld1q_u8(round_keys + (round - 1) * AES_BLOCK_BYTES)));
}

KERNEL_INLINE blocks aes_last_step(blocks x, const uint8_t *round_keys, size_t rounds)
{
    const uint8_t *last = round_keys + rounds * AES_BLOCK_BYTES;
    return (blocks)vaeseq_u8((uint8x16_t)x, vld1q_u8(last - AES_BLOCK_BYTES)) ^ load(last);
}

KERNEL_INLINE blocks reverse_bytes(blocks x)
{
    return swap_words((blocks)vrev64q_u8((uint8x16_t)x));
}

KERNEL_INLINE blocks swap_words(blocks x)
{
    return (blocks)vextq_u64((uint64x2_t)x, (uint64x2_t)x, 1);
}

KERNEL_INLINE blocks low_product(blocks a, blocks b)
{
    return (blocks)vreinterpretq_u64_p128(vmull_p64((poly64_t)a[0], (poly64_t)b[0]));
}

KERNEL_INLINE blocks high_product(blocks a, blocks b)
{
    return (blocks)vreinterpretq_u64_p128(vmull_high_p64((poly64x2_t)a, (poly64x2_t)b));
}

KERNEL_INLINE blocks cross_products(blocks a, blocks b)
{
    return low_product(a, swap_words(b)) ^ high_product(a, swap_words(b));
}

KERNEL_INLINE blocks sum_of_blocks(blocks x)
{
    return x;
}

void base_aes_stream_armv8(uint8_t *out, size_t chunks, base_stream *stream)
{
    write_chunks(out, chunks, stream);
}
