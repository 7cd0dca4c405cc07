/* SHA-256 with both SHA-NI and AVX-512VL. SHA-NI has only the old SSE encoding, which is slow
 * beside wide vectors, so the two mix at 128 bits. */
#define TIER(name) name##_shani_avx512
#include "sha2/sha256_shani.h"

/* On Ice Lake, SHA256MSG1 holds up the other SHA instructions, and this does not. */
static inline __m128i add_sigma0(__m128i words, __m128i next)
{
    const __m128i after = _mm_alignr_epi8(next, words, 4);

    return _mm_add_epi32(words, _mm_ror_epi32(after, 7) ^ _mm_ror_epi32(after, 18) ^
                                    _mm_srli_epi32(after, 3));
}

/* Eight full lanes take less time than four pairs. */
void base_sha256_streams_shani_avx512(uint32_t states[][8], const uint8_t *const blocks[],
                                      size_t streams, size_t count)
{
    (streams == SHA256_MAX_STREAMS ? base_sha256_streams_avx512 : hash_by_twos)(states, blocks,
                                                                                streams, count);
}
