/* SHA-256 with its rounds in SHA-NI and its schedule in AVX-512.
 *
 * A block's schedule does not depend on the blocks before it, so a batch of sixteen takes a lane
 * each. That needs a third of the operations of SHA-NI's own schedule, and the next batch's fits
 * into the gaps between this one's rounds. */
#include "sha2/sha256_shani.h"
#include "wipe.h"

#define LANES ((size_t)16)
#define UNROLLED_FOR _Pragma("GCC unroll 16") for
typedef uint32_t words __attribute__((vector_size(4 * LANES)));

/* K[t] + W[t] for a batch. A lane's two rounds lie side by side, as SHA-NI takes them. */
typedef struct {
    __m512i pairs[SHA256_ROUNDS / 2][2];
} addends;

typedef struct {
    const uint8_t *blocks[LANES];
    words last[16]; /* W[t] is at t mod 16 */
} schedule;

/* The lanes take a run of consecutive blocks from each of `streams`, beginning `at` blocks in.
 * Lanes past the `count` blocks of a stream repeat its last. */
static inline __attribute__((always_inline)) void
begin_batch(schedule *s, const uint8_t *const blocks[], size_t streams, size_t at, size_t count)
{
    UNROLLED_FOR (size_t lane = 0; lane < LANES; lane++) {
        const size_t run = LANES / streams, block = at + lane % run;

        s->blocks[lane] =
            blocks[lane / run] + (block < count ? block : count - 1) * BASE_SHA256_BLOCK_BYTES;
    }
}

/* Sets lane i of w[0] to w[3] from the 16 bytes at blocks[i] + at. */
static inline void load_words(words w[4], const uint8_t *const blocks[LANES], size_t at)
{
    const __m128i big_endian = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
    __m512i rows[4];

    UNROLLED_FOR (size_t i = 0; i < 4; i++) {
#define PART(j) _mm_loadu_si128((const __m128i *)(blocks[i + (j)] + at))
        __m512i row = _mm512_inserti32x4(_mm512_castsi128_si512(PART(0)), PART(4), 1);

        row = _mm512_inserti32x4(_mm512_inserti32x4(row, PART(8), 2), PART(12), 3);
        rows[i] = _mm512_shuffle_epi8(row, _mm512_broadcast_i32x4(big_endian));
    }
    const __m512i low01 = _mm512_unpacklo_epi32(rows[0], rows[1]);
    const __m512i low23 = _mm512_unpacklo_epi32(rows[2], rows[3]);
    const __m512i high01 = _mm512_unpackhi_epi32(rows[0], rows[1]);
    const __m512i high23 = _mm512_unpackhi_epi32(rows[2], rows[3]);

    w[0] = (words)_mm512_unpacklo_epi64(low01, low23);
    w[1] = (words)_mm512_unpackhi_epi64(low01, low23);
    w[2] = (words)_mm512_unpacklo_epi64(high01, high23);
    w[3] = (words)_mm512_unpackhi_epi64(high01, high23);
}

/* Schedules the rounds from `from` up to `to`, which are multiples of four. SHA-NI has only the old
 * SSE encoding, which is slow while wide vectors are live. Returning from a call clears them. */
__attribute__((noinline)) static void schedule_rounds(addends *out, schedule *s, size_t from,
                                                      size_t to)
{
    for (size_t t = from; t < to; t += 4) {
        words w[16 + 4];

        if (t < 16) {
            load_words(w + 16, s->blocks, 4 * t);
        } else {
            UNROLLED_FOR (size_t i = 0; i < 16; i++) {
                w[i] = s->last[(t + i / 4 * 4) % 16 + i % 4];
            }
            UNROLLED_FOR (size_t i = 16; i < 16 + 4; i++) {
                w[i] = SHA256_SCHEDULE(w, i);
            }
        }
        UNROLLED_FOR (size_t i = 0; i < 4; i++) {
            s->last[t % 16 + i] = w[16 + i];
            w[16 + i] += base_sha256_round_constants[t + i];
        }
        UNROLLED_FOR (size_t i = 0; i < 2; i++) {
            const __m512i even = (__m512i)w[16 + 2 * i], odd = (__m512i)w[17 + 2 * i];

            out->pairs[t / 2 + i][0] = _mm512_unpacklo_epi32(even, odd);
            out->pairs[t / 2 + i][1] = _mm512_unpackhi_epi32(even, odd);
        }
    }
}

/* Unpacking keeps each four lanes in their 128 bits, and sends two of them to each vector. */
static inline __m128i two_addends(const addends *in, size_t pair, size_t lane)
{
    const uint64_t *lanes = (const uint64_t *)&in->pairs[pair][lane / 2 % 2];
    return _mm_loadl_epi64((const __m128i *)(lanes + lane / 4 * 2 + lane % 2));
}

/* Takes block `index` of each stream's run. */
static inline __attribute__((always_inline)) void run_rounds(packed_state hashes[], size_t streams,
                                                             const addends *in, size_t index)
{
    packed_state work[2] = {hashes[0], hashes[streams - 1]};

    UNROLLED_FOR (size_t pair = 0; pair < SHA256_ROUNDS / 2; pair += 2) {
        UNROLLED_FOR (size_t i = 0; i < streams; i++) {
            const size_t lane = i * (LANES / streams) + index;
            four_rounds(&work[i], two_addends(in, pair, lane), two_addends(in, pair + 1, lane));
        }
    }
    UNROLLED_FOR (size_t i = 0; i < streams; i++) {
        hashes[i] = add_states(hashes[i], work[i]);
    }
}

/* For one or two streams. */
static inline __attribute__((always_inline)) void
hash_in_batches(uint32_t states[][8], const uint8_t *const blocks[], size_t streams, size_t count)
{
    const size_t run = LANES / streams, share = SHA256_ROUNDS / run;
    struct {
        schedule next;
        addends batches[2];
        packed_state hashes[2];
    } s;

    for (size_t i = 0; i < streams; i++) {
        s.hashes[i] = load_state(states[i]);
    }
    begin_batch(&s.next, blocks, streams, 0, count);
    schedule_rounds(&s.batches[0], &s.next, 0, SHA256_ROUNDS);
    for (size_t at = 0, now = 0; at < count; at += run, now ^= 1) {
        begin_batch(&s.next, blocks, streams, at + run, count);
        for (size_t i = 0; i < run && at + i < count; i++) {
            run_rounds(s.hashes, streams, &s.batches[now], i);
            if (at + run < count) {
                schedule_rounds(&s.batches[now ^ 1], &s.next, i * share, (i + 1) * share);
            }
        }
    }
    for (size_t i = 0; i < streams; i++) {
        store_state(states[i], s.hashes[i]);
    }
    base_wipe(&s, sizeof s);
}

/* Fewer blocks do not repay the first batch, which overlaps nothing. */
#define FEWEST_BLOCKS (2 * LANES)

/* These two keep their large frames from the paths of short messages. */
__attribute__((noinline)) static void hash_one(uint32_t state[8], const uint8_t *blocks,
                                               size_t count)
{
    hash_in_batches((uint32_t(*)[8])state, &blocks, 1, count);
}

__attribute__((noinline)) static void hash_two(uint32_t states[][8], const uint8_t *const blocks[],
                                               size_t count)
{
    hash_in_batches(states, blocks, 2, count);
}

void base_sha256_blocks_shani_avx512(uint32_t state[8], const uint8_t *blocks, size_t count)
{
    (count < FEWEST_BLOCKS ? base_sha256_blocks_shani : hash_one)(state, blocks, count);
}

void base_sha256_streams_shani_avx512(uint32_t states[][8], const uint8_t *const blocks[],
                                      size_t streams, size_t count)
{
    if (streams == SHA256_MAX_STREAMS) {
        /* Eight full lanes take less time than four pairs. */
        base_sha256_streams_avx512(states, blocks, streams, count);
    } else if (streams == 2 && 2 * count >= FEWEST_BLOCKS) {
        hash_two(states, blocks, count);
    } else {
        base_sha256_streams_shani(states, blocks, streams, count);
    }
}
