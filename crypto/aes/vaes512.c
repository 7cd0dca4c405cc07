/* The noise stream with VAES and AVX-512. */
#include "aes/vaes512.h"

void base_aes_stream_vaes512(uint8_t *out, size_t chunks, base_stream *stream)
{
    write_chunks(out, chunks, stream);
}
