/* aes_lanes.h with VAES and AVX-512, four blocks to a vector. */
#ifndef BASE_AES_VAES512_H
#define BASE_AES_VAES512_H

#include <immintrin.h>
#include <stdint.h>

#define X86(name) _mm512_##name
#define PER_BLOCK(name) _mm512_##name##_epi128
typedef __m512i native;
typedef uint64_t blocks __attribute__((vector_size(64)));

#include "aes/aes_lanes.h"
#include "aes/x86.h"

KERNEL_INLINE blocks repeat(const void *block)
{
    return (blocks)_mm512_broadcast_i32x4(_mm_loadu_si128(block));
}

#endif
