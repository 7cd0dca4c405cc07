/* Gives trace.h the kernels that this CPU and AKETLS_CPU select.
 *
 * usage: ct_steps LEAK primitives|curve|ring|exchange|compact
 *
 * LEAK plants a leak of that kind, in `primitives`. */
#include <immintrin.h>
#include <stdlib.h>

#include "ake/compact.h"
#include "ake15/set.h"
#include "cpu.h"
#include "gcm/gcm.h"
#include "leak.h"
#include "sha2/hmac.h"
#include "sha2/sha384.h"
#include "stream/stream.h"
#include "trace.h"
#include "x25519/x25519.h"

static const ake15_set *set;
static uint8_t seed;
static const ake15_private_key *first, *second;
/* Of this run and of the one before. */
static uint8_t result[AKE15_KEY_BYTES], earlier[AKE15_KEY_BYTES];

static void require(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

__attribute__((target("avx512f"), noinline)) static void store_masked(uint8_t mask)
{
    static __m512i words;

    _mm512_mask_storeu_epi32(&words, mask, _mm512_set1_epi32(1));
    __asm__ volatile("" : : "m"(words));
}

/* Lengths reach both the full passes and the leftovers of each kernel. */
static void primitives(void)
{
    static uint8_t secret[2200], out[sizeof secret];
    uint8_t key[BASE_STREAM_KEY_BYTES] = {seed};
    const uint8_t *pieces[8];
    base_stream stream;
    base_gcm gcm;

    for (base_stream_kind kind = BASE_STREAM_CHACHA20; kind <= BASE_STREAM_FASTEST; kind++) {
        base_stream_init(&stream, kind, key, NULL);
        base_stream_read(kind == BASE_STREAM_CHACHA20 ? secret : out, sizeof secret, &stream);
    }
    for (size_t i = 0; i < 8; i++) {
        pieces[i] = secret + 100 * i;
    }
    base_sha256_many(out, pieces, 8, 64);
    base_sha256_many(out, pieces, 2, 320);
    base_sha256_many(out, pieces, 2, 1100);
    base_sha256(out, secret, sizeof secret);
    base_sha384(out, secret, 1100);
    base_sha384_four(out, secret, 100);

    for (size_t key_len = 16; key_len <= 32; key_len += 8) {
        const size_t len = 400 + key_len;

        require(!base_gcm_set_aes_key(&gcm, secret, key_len) ||
                    (base_gcm_start(&gcm, key_len == 24, secret + 32, 12) == BASE_GCM_OK &&
                     base_gcm_add(&gcm, secret + 44, 13) == BASE_GCM_OK &&
                     base_gcm_crypt(out, &gcm, secret + 57, len) == BASE_GCM_OK &&
                     base_gcm_finish(out + len, 16, &gcm) == BASE_GCM_OK),
                "GCM");
    }

    base_hmac(result, secret, 32, secret + 32, 600);
    for (size_t i = 0; i < 16; i++) {
        leak_by_branch("branch", result + i);
    }
    leak_by_address("address", result);
    if (strcmp(planted, "mask") == 0) {
        store_masked(result[0]);
    }
}

/* A responder's four ladders. */
static void curve(void)
{
    const uint8_t key[BASE_STREAM_KEY_BYTES] = {seed}, point[BASE_X25519_BYTES] = {9};
    uint8_t secrets[4][BASE_X25519_BYTES], shared[sizeof secrets];
    base_x25519_pair pairs[4];
    base_stream stream;

    base_stream_init(&stream, BASE_STREAM_CHACHA20, key, NULL);
    base_stream_read((uint8_t *)secrets, sizeof secrets, &stream);
    for (size_t i = 0; i < 4; i++) {
        pairs[i] = (base_x25519_pair){secrets[i], point};
    }
    require(base_x25519_agree(shared, pairs, 4), "X25519");
    memcpy(result, shared, sizeof result);
}

/* Each kernel of the samplers and of the ring, once. */
static void ring_kernels(void)
{
    enum { N = 2048, DROPPED = 21 };
    static _Alignas(RING_ALIGN) uint64_t polys[2][N];
    static int32_t samples[N];
    static uint32_t dither[N], rounded[N];
    static uint8_t bytes[sizeof polys[0]];
    ring_poly *const u = (ring_poly *)polys[0], *const v = (ring_poly *)polys[1];
    const uint8_t key[BASE_STREAM_KEY_BYTES] = {seed};
    const ake15_domain *domain = NULL;
    base_stream stream;

    require(ake15_domain_of(&domain, set) == AKE15_OK && domain->ring.poly_bytes == sizeof polys[0],
            "domain");
    const ake_ring *const ring = &domain->ring;
    base_stream_init(&stream, BASE_STREAM_FASTEST, key, NULL);
    gauss_ct_narrow(samples + 256, 64, &stream);
    gauss_ct_challenge(samples + 320, 64, &stream);
    gauss_ct_wide(samples, 256, set->wide, &stream);

    ring_ntt(u, samples, ring);
    ring_mul(v, u, domain->a, ring);
    ring_mul_add(v, v, u, 2, u, ring);
    (void)ring_shift(u, v, v, ring);
    (void)ring_invertible(u, ring);
    ring_pack(bytes, u, ring);
    ring_round(rounded, v, dither, DROPPED, ring);
    ring_lift(v, rounded, dither, DROPPED, ring);
    ring_inverse_ntt(v, ring);
    ring_centre((int64_t *)polys[0], 256, v, ring);
    ring_signal(bytes, v, ring);
    ring_key_bits(bytes + N / 8, v, bytes, ring);
    memcpy(result, bytes + N / 8, sizeof result);
}

static int seeded_random(void *state, unsigned char *out, size_t len)
{
    memset(out, *(uint8_t *)state += 3, len);
    return 0;
}

static const ake15_binding binding = {
    (const uint8_t *)"i", 1, (const uint8_t *)"j", 1, NULL, 0, false};
static uint8_t offer[1 << 15], reply[1 << 15];

/* The second run gets the first one's messages, so its two sides do not agree. */
static void exchange(void)
{
    const size_t offer_len = ake15_offer_bytes(set), reply_len = ake15_reply_bytes(set);
    ake15_initiator *state = NULL;

    require(offer_len <= sizeof offer && reply_len <= sizeof reply &&
                ake15_initiate(&state, offer, offer_len, first, &binding, seeded_random, &seed) ==
                    AKE15_OK &&
                ake15_respond(result, reply, reply_len, second, ake15_private_key_public(first),
                              &binding, offer, offer_len, seeded_random, &seed) == AKE15_OK &&
                ake15_finish(result, state, first, ake15_private_key_public(second), reply,
                             reply_len, seeded_random, &seed) == AKE15_OK,
            "exchange");
}

static void compact_exchange(void)
{
    ake15_compact_initiator *state = NULL;

    require(ake15_compact_initiate(&state, offer, first, &binding, seeded_random, &seed) ==
                    AKE15_OK &&
                ake15_compact_respond(result, reply, second, ake15_private_key_public(first),
                                      &binding, offer, AKE15_COMPACT_OFFER_BYTES, seeded_random,
                                      &seed) == AKE15_OK &&
                ake15_compact_finish(result, state, first, ake15_private_key_public(second),
                                     binding.responder_id, binding.responder_id_len, reply,
                                     AKE15_COMPACT_REPLY_BYTES, seeded_random, &seed) == AKE15_OK,
            "compact exchange");
}

static void prepare(uint8_t next_seed)
{
    memcpy(earlier, result, sizeof result);
    seed = next_seed;
}

/* The key check alone would take 40 million steps, and has no kernels. */
static void prepare_keys(uint8_t next_seed)
{
    ake15_private_key *keys[2] = {NULL, NULL};

    prepare(next_seed);
    for (int i = 0; i < 2; i++) {
        require(ake15_private_key_generate(&keys[i], set, seeded_random, &seed) == AKE15_OK,
                "generate");
    }
    first = keys[0];
    second = keys[1];
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*prepare)(uint8_t);
        void (*work)(void);
    } subjects[] = {{"primitives", prepare, primitives},
                    {"curve", prepare, curve},
                    {"ring", prepare, ring_kernels},
                    {"exchange", prepare_keys, exchange},
                    {"compact", prepare_keys, compact_exchange}};
    size_t steps = 0;

    set = ake15_set_by_name("ake2048");
    for (size_t i = 0; argc == 3 && i < sizeof subjects / sizeof subjects[0]; i++) {
        if (strcmp(argv[2], subjects[i].name) == 0) {
            planted = argv[1];
            steps = compare_traces(subjects[i].prepare, subjects[i].work);
        }
    }
    require(steps > 0, "usage: ct_steps LEAK primitives|curve|ring|exchange|compact");
    require(memcmp(result, earlier, sizeof result) != 0, "the secrets were the same");
    printf("%zu equal steps with", steps);
    for (unsigned feature = 1; base_cpu_feature_name(feature) != NULL; feature *= 2) {
        printf(" %s%s", base_cpu_has(feature) ? "" : "no-", base_cpu_feature_name(feature));
    }
    puts("");
    return 0;
}
