#include "ake15/hash.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/stream.h"
#include "base/wipe.h"

#define PROTOCOL_LABEL "aketls AKE15 v1"

/* Every input has a length prefix, so no two lists of inputs share an encoding. */
static void absorb(base_sha256_ctx *hash, const void *field, size_t len)
{
    uint8_t prefix[8];

    store64_be(prefix, len);
    base_sha256_update(hash, prefix, sizeof prefix);
    if (len > 0) {
        base_sha256_update(hash, field, len);
    }
}

static void begin(base_sha256_ctx *hash, const ake15_set *set, const char *purpose)
{
    base_sha256_init(hash);
    absorb(hash, PROTOCOL_LABEL, strlen(PROTOCOL_LABEL));
    absorb(hash, set->name, strlen(set->name));
    absorb(hash, purpose, strlen(purpose));
}

/* The digest of `prefix` followed by a one-byte counter. */
static void output_block(uint8_t block[BASE_SHA256_BYTES], const base_sha256_ctx *prefix,
                         uint8_t counter)
{
    base_sha256_ctx hash = *prefix;

    absorb(&hash, &counter, 1);
    base_sha256_final(block, &hash);
}

static void output_stream(base_stream *stream, const base_sha256_ctx *prefix, uint8_t counter)
{
    uint8_t seed[BASE_SHA256_BYTES];

    output_block(seed, prefix, counter);
    base_stream_init(stream, BASE_STREAM_CHACHA20, seed, NULL);
    base_wipe(seed, sizeof seed);
}

/* `first` is the role whose identity comes first. */
static void begin_bound(base_sha256_ctx *hash, const ake15_set *set, const char *purpose,
                        ake15_role first, const ake15_binding *binding)
{
    begin(hash, set, purpose);
    if (first == AKE15_INITIATOR) {
        absorb(hash, binding->initiator_id, binding->initiator_id_len);
        absorb(hash, binding->responder_id, binding->responder_id_len);
    } else {
        absorb(hash, binding->responder_id, binding->responder_id_len);
        absorb(hash, binding->initiator_id, binding->initiator_id_len);
    }
    absorb(hash, binding->session, binding->session_len);
}

void ake15_transcript_init(ake15_transcript *transcript, const ake15_set *set,
                           const ake15_binding *binding)
{
    memset(transcript, 0, sizeof *transcript);
    begin_bound(&transcript->c, set, "H1 c", AKE15_INITIATOR, binding);
    begin_bound(&transcript->d, set, "H1 d", AKE15_RESPONDER, binding);
    begin_bound(&transcript->key, set, "H2", AKE15_INITIATOR, binding);
}

void ake15_transcript_set_share(ake15_transcript *transcript, ake15_role role, const uint8_t *share,
                                const ake_ring *ring)
{
    ake15_digest *digest = role == AKE15_INITIATOR ? &transcript->x : &transcript->y;
    const size_t half = ring->packed_bytes / 2;

    base_sha256_pair(digest->bytes, share, share + half, half);
}

ake15_status ake15_h1(ring_poly *challenge, int32_t *scratch, const ake15_transcript *transcript,
                      ake15_role role, const ake_ring *ring)
{
    base_sha256_ctx hash = role == AKE15_INITIATOR ? transcript->c : transcript->d;
    base_stream stream;
    bool invertible = false;

    if (role == AKE15_RESPONDER) {
        absorb(&hash, &transcript->y, sizeof transcript->y);
    }
    absorb(&hash, &transcript->x, sizeof transcript->x);

    for (unsigned counter = 0; !invertible && counter < AKE15_MAX_TRIES; counter++) {
        output_stream(&stream, &hash, (uint8_t)counter);
        gauss_ct_challenge(scratch, ring->params.n, &stream);
        ring_ntt(challenge, scratch, ring);
        invertible = ring_invertible(challenge, ring);
        /* A function of a hash of the share, which no static secret enters. */
        CT_PUBLIC(&invertible, sizeof invertible);
    }
    base_wipe(&hash, sizeof hash);
    base_wipe(&stream, sizeof stream);
    return invertible ? AKE15_OK : AKE15_ERR_TRIES;
}

void ake15_h2(uint8_t key[AKE15_KEY_BYTES], const ake15_transcript *transcript, const uint8_t *w,
              const uint8_t *key_bits, const ake_ring *ring)
{
    base_sha256_ctx hash = transcript->key;
    uint8_t blocks[2 * BASE_SHA256_BYTES];

    absorb(&hash, &transcript->x, sizeof transcript->x);
    absorb(&hash, &transcript->y, sizeof transcript->y);
    absorb(&hash, w, ring->params.n / 8);
    absorb(&hash, key_bits, ring->params.n / 8);
    output_block(blocks, &hash, 0);
    output_block(blocks + BASE_SHA256_BYTES, &hash, 1);
    memcpy(key, blocks, AKE15_KEY_BYTES);
    base_wipe(&hash, sizeof hash);
    base_wipe(blocks, sizeof blocks);
}

/* Reads the stream as packed polynomials and keeps the first valid one, which is uniform. */
bool ake15_expand_a(ring_poly *a, const ake15_set *set, const ake_ring *ring)
{
    uint8_t *packed = malloc(ring->packed_bytes);
    base_sha256_ctx hash;
    base_stream stream;

    if (packed == NULL) {
        return false;
    }
    begin(&hash, set, "a");
    output_stream(&stream, &hash, 0);
    do {
        base_stream_read(packed, ring->packed_bytes, &stream);
    } while (ring_unpack_vartime(a, packed, ring) != RING_VALID);
    free(packed);
    return true;
}
