/* AES and GHASH with AES-NI and PCLMULQDQ. */
#include <immintrin.h>
#include <stdint.h>

#define TIER(name) name##_aesni
#define X86(name) _mm_##name
#define PER_BLOCK(name) _mm_##name##_si128
typedef __m128i native;
typedef uint64_t blocks __attribute__((vector_size(16)));

#include "aes/expand.h"
#include "aes/gcm_lanes.h"
#include "aes/x86.h"

/* With four equal columns ShiftRows does nothing, so a last round is SubWord and an XOR. */
static inline uint32_t sub_word(uint32_t word)
{
    return _mm_cvtsi128_si32(_mm_aesenclast_si128(_mm_set1_epi32((int)word), _mm_setzero_si128()));
}

KERNEL_INLINE blocks repeat(const void *block)
{
    return (blocks)_mm_loadu_si128(block);
}

KERNEL_INLINE blocks sum_of_blocks(blocks x)
{
    return x;
}

void base_aes_stream_aesni(uint8_t *out, size_t chunks, base_stream *stream)
{
    write_chunks(out, chunks, stream);
}
