#include "stream/stream.h"

#include <string.h>

#include "bytes.h"
#include "kernel_table.h"

void base_stream_init(base_stream *stream, base_stream_kind kind,
                      const uint8_t key[BASE_STREAM_KEY_BYTES], const uint8_t *iv)
{
    stream_fn *const aes = kind == BASE_STREAM_FASTEST ? aes_stream_kernel() : NULL;
    aes_expand_fn *const expand = aes_expand_kernel();

    stream->counter = iv != NULL ? load64_le(iv) : 0;
    stream->nonce = iv != NULL ? load64_le(iv + 8) : 0;
    stream->unread = 0;
    if (aes != NULL && expand != NULL) {
        stream->generate = aes;
        expand(stream->key, key, BASE_STREAM_KEY_BYTES);
    } else {
        stream->generate = chacha20_kernel();
        memcpy(stream->key, key, BASE_STREAM_KEY_BYTES);
    }
}

/* Moves up to `len` buffered bytes to `out`, and returns how many. */
static size_t take_buffered(uint8_t *out, size_t len, base_stream *stream)
{
    size_t taken = len < stream->unread ? len : stream->unread;

    if (taken > 0) {
        /* GCC would turn a memcpy of this bounded length into the slow-starting REP MOVS. */
        memmove(out, stream->buffer + sizeof stream->buffer - stream->unread, taken);
        stream->unread -= taken;
    }
    return taken;
}

void base_stream_read(uint8_t *out, size_t len, base_stream *stream)
{
    size_t done = take_buffered(out, len, stream);
    size_t chunks = (len - done) / BASE_STREAM_CHUNK_BYTES;

    if (chunks > 0) {
        stream->generate(out + done, chunks, stream);
        done += chunks * BASE_STREAM_CHUNK_BYTES;
    }
    if (done < len) {
        stream->generate(stream->buffer, 1, stream);
        stream->unread = sizeof stream->buffer;
        take_buffered(out + done, len - done, stream);
    }
}

bool base_stream_expose_aes(base_stream *stream)
{
    if (stream->generate != aes_stream_kernel() || stream->unread % AES_BLOCK_BYTES != 0) {
        return false;
    }
    /* The buffered blocks have not been read, and will be made again. */
    stream->counter -= stream->unread / AES_BLOCK_BYTES;
    stream->unread = 0;
    return true;
}
