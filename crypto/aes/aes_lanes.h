/* AES in counter mode, for vectors of any number of blocks. The including file defines the type
 * `blocks` of 64-bit words, and the operations declared below. */
#ifndef BASE_AES_LANES_H
#define BASE_AES_LANES_H

#include <string.h>

#include "aes/aes_kernels.h"

#define WIDTH (sizeof(blocks) / AES_BLOCK_BYTES)
#define KERNEL_INLINE static inline __attribute__((always_inline))
#ifndef UNROLLED_FOR
#define UNROLLED_FOR _Pragma("GCC unroll 16") for
#endif

/* Independent vectors in flight, enough to hide the latency of a round. */
#define WAYS ((size_t)8)

/* The 16 bytes at `block`, in every position. */
KERNEL_INLINE blocks repeat(const void *block);

/* Step `round`, from 0 to rounds - 1, and then the last. Each architecture cuts AES differently. */
KERNEL_INLINE blocks aes_step(blocks x, const uint8_t *round_keys, size_t round);
KERNEL_INLINE blocks aes_last_step(blocks x, const uint8_t *round_keys, size_t rounds);

KERNEL_INLINE blocks load(const void *in)
{
    blocks x;
    memcpy(&x, in, sizeof x);
    return x;
}

KERNEL_INLINE void store(void *out, blocks x)
{
    memcpy(out, &x, sizeof x);
}

/* Each block's position in the vector, as its low word. */
KERNEL_INLINE blocks positions(void)
{
    static const uint64_t words[] = {0, 0, 1, 0, 2, 0, 3, 0};
    return load(words);
}

KERNEL_INLINE blocks low_words(uint64_t value)
{
    return repeat((const uint64_t[]){value, 0});
}

KERNEL_INLINE void encrypt(blocks *x, size_t ways, const uint8_t *round_keys, size_t rounds)
{
    UNROLLED_FOR (size_t round = 0; round < 14; round++) {
        if (round < 10 || round < rounds) {
            UNROLLED_FOR (size_t i = 0; i < ways; i++) {
                x[i] = aes_step(x[i], round_keys, round);
            }
        }
    }
    UNROLLED_FOR (size_t i = 0; i < ways; i++) {
        x[i] = aes_last_step(x[i], round_keys, rounds);
    }
}

/* A stretch of an AES stream that is being written. */
typedef struct {
    uint8_t *out;
    blocks counters;
    const uint8_t *round_keys;
} keystream;

/* Takes `len` bytes, from the stream's counter on. The caller must go on to write all of them. */
KERNEL_INLINE keystream begin_keystream(uint8_t *out, size_t len, base_stream *stream)
{
    const blocks first = repeat((const uint64_t[]){stream->counter, stream->nonce});

    stream->counter += len / AES_BLOCK_BYTES;
    return (keystream){out, first + positions(), stream->key};
}

/* Writes the next `ways` vectors, at most WAYS. */
KERNEL_INLINE void continue_keystream(keystream *k, size_t ways)
{
    blocks x[WAYS];

    UNROLLED_FOR (size_t i = 0; i < ways; i++) {
        x[i] = k->counters;
        k->counters += low_words(WIDTH);
    }
    encrypt(x, ways, k->round_keys, 14);
    UNROLLED_FOR (size_t i = 0; i < ways; i++) {
        store(k->out + i * sizeof(blocks), x[i]);
    }
    k->out += ways * sizeof(blocks);
}

KERNEL_INLINE void write_chunks(uint8_t *out, size_t chunks, base_stream *stream)
{
    _Static_assert(BASE_STREAM_CHUNK_BYTES % (WAYS * sizeof(blocks)) == 0,
                   "chunks are whole passes");
    const size_t len = chunks * BASE_STREAM_CHUNK_BYTES;

    for (keystream k = begin_keystream(out, len, stream); k.out < out + len;) {
        continue_keystream(&k, WAYS);
    }
}

#endif
