/* Streams of pseudorandom bytes from a 256-bit key. All are constant time. */
#ifndef BASE_STREAM_H
#define BASE_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BASE_STREAM_KEY_BYTES 32
#define BASE_STREAM_IV_BYTES 16

typedef enum {
    /* ChaCha20. The same bytes on every machine, for streams that others must reproduce. */
    BASE_STREAM_CHACHA20,
    /* AES-256-CTR where the CPU makes it the faster, and ChaCha20 elsewhere. */
    BASE_STREAM_FASTEST,
} base_stream_kind;

/* Generators work in chunks of this size. Whole chunks go straight to the caller's buffer. */
#define BASE_STREAM_CHUNK_BYTES 512

/* Holds key material and recent output: wipe it with base_wipe after use. One thread at a time.
 * The fields are private. */
typedef struct base_stream {
    void (*generate)(uint8_t *out, size_t chunks, struct base_stream *stream);
    uint64_t counter; /* of the next block to generate; wraps without touching the nonce */
    uint64_t nonce;
    size_t unread;        /* bytes at the end of `buffer` */
    uint8_t key[15 * 16]; /* ChaCha20's key, or AES-256's round keys */
    uint8_t buffer[BASE_STREAM_CHUNK_BYTES];
} base_stream;

/* `iv` is a 64-bit little-endian block counter and then a 64-bit nonce, or NULL for zeros. */
void base_stream_init(base_stream *stream, base_stream_kind kind,
                      const uint8_t key[BASE_STREAM_KEY_BYTES], const uint8_t *iv);

/* Writes the next `len` bytes. How the reads are cut does not change the sequence. */
void base_stream_read(uint8_t *out, size_t len, base_stream *stream);

/* Whether a kernel may go on with the stream through aes/aes_lanes.h: it is AES, and stands between
 * two blocks. If so, its counter now names the next of them. The sequence does not change. */
bool base_stream_expose_aes(base_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
