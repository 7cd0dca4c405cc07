/* AES and GHASH with VAES and VPCLMULQDQ, two blocks to a vector. */
#include <immintrin.h>
#include <stdint.h>

#define TIER(name) name##_vaes
#define NARROW(name) name##_aesni
#define X86(name) _mm256_##name
#define PER_BLOCK(name) _mm256_##name##_epi128
typedef __m256i native;
typedef uint64_t blocks __attribute__((vector_size(32)));

#include "aes/gcm_lanes.h"
#include "aes/x86.h"

KERNEL_INLINE blocks repeat(const void *block)
{
    return (blocks)_mm256_broadcastsi128_si256(_mm_loadu_si128(block));
}

KERNEL_INLINE blocks sum_of_blocks(blocks x)
{
    const __m128i sum =
        _mm256_castsi256_si128((__m256i)x) ^ _mm256_extracti128_si256((__m256i)x, 1);
    return (blocks)_mm256_zextsi128_si256(sum);
}

void base_aes_stream_vaes(uint8_t *out, size_t chunks, base_stream *stream)
{
    write_chunks(out, chunks, stream);
}
