/* GCM's counter mode and GHASH, for vectors of one or two blocks. The including file defines
 * TIER(), and adds the operations below to those of aes_lanes.h. With two, it defines NARROW()
 * likewise, to name the tier that takes the blocks left over. */
#include "aes/aes_lanes.h"

/* Each works on every block. */
KERNEL_INLINE blocks reverse_bytes(blocks x);
KERNEL_INLINE blocks swap_words(blocks x);

/* Carry-less products: of the low words, of the high words, and the sum of the other two. */
KERNEL_INLINE blocks low_product(blocks a, blocks b);
KERNEL_INLINE blocks high_product(blocks a, blocks b);
KERNEL_INLINE blocks cross_products(blocks a, blocks b);

/* The sum of all blocks in the first position, and zeros behind it. */
KERNEL_INLINE blocks sum_of_blocks(blocks x);

KERNEL_INLINE blocks add32(blocks a, blocks b)
{
    typedef uint32_t half_words __attribute__((vector_size(sizeof(blocks))));
    return (blocks)((half_words)a + (half_words)b);
}

/* `counters` are reversed, so that the 32 bits that count come first. */
KERNEL_INLINE void mask_vectors(uint8_t *out, blocks *counters, const uint8_t *in, size_t ways,
                                const uint8_t *round_keys, size_t rounds)
{
    blocks x[WAYS];

    UNROLLED_FOR (size_t i = 0; i < ways; i++) {
        x[i] = reverse_bytes(*counters);
        *counters = add32(*counters, low_words(WIDTH));
    }
    encrypt(x, ways, round_keys, rounds);
    UNROLLED_FOR (size_t i = 0; i < ways; i++) {
        store(out + i * sizeof(blocks), x[i] ^ load(in + i * sizeof(blocks)));
    }
}

void TIER(base_aes_ctr32)(uint8_t *out, uint8_t counter[AES_BLOCK_BYTES], const uint8_t *in,
                          size_t count, const uint8_t *round_keys, size_t rounds)
{
    const size_t len = count * AES_BLOCK_BYTES;
    blocks counters = add32(reverse_bytes(repeat(counter)), positions());
    size_t at = 0;

    for (; len - at >= WAYS * sizeof(blocks); at += WAYS * sizeof(blocks)) {
        mask_vectors(out + at, &counters, in + at, WAYS, round_keys, rounds);
    }
    for (; len - at >= sizeof(blocks); at += sizeof(blocks)) {
        mask_vectors(out + at, &counters, in + at, 1, round_keys, rounds);
    }
    counters = reverse_bytes(counters);
    memcpy(counter, &counters, AES_BLOCK_BYTES);
#ifdef NARROW
    NARROW(base_aes_ctr32)(out + at, counter, in + at, count % WIDTH, round_keys, rounds);
#endif
}

/* As in ghash.c. */
KERNEL_INLINE blocks divide_by_x64(blocks x)
{
    return swap_words(x) ^ low_product(x, low_words(GHASH_MODULUS));
}

/* Multiplies each of up to BASE_GHASH_POWERS blocks by its own power of the key, and reduces once.
 */
KERNEL_INLINE blocks hash_vectors(blocks hash, const base_ghash *ghash, const uint8_t *in,
                                  size_t vectors)
{
    blocks low = {0}, middle = {0}, high = {0};

    /* The first block waits for the previous hash, so it goes last. */
    for (size_t i = vectors; i-- > 0;) {
        const blocks powers = load(ghash->powers + BASE_GHASH_POWERS - (vectors - i) * WIDTH);
        const blocks x =
            reverse_bytes(load(in + i * sizeof(blocks))) ^ (i == 0 ? hash : (blocks){0});

        low ^= low_product(x, powers);
        middle ^= cross_products(x, powers);
        high ^= high_product(x, powers);
    }
    return sum_of_blocks(divide_by_x64(divide_by_x64(low) ^ middle) ^ high);
}

void TIER(base_ghash)(base_ghash *ghash, const uint8_t *in, size_t count)
{
    blocks hash = {ghash->sum[0], ghash->sum[1]};

    for (; count >= BASE_GHASH_POWERS; count -= BASE_GHASH_POWERS) {
        hash = hash_vectors(hash, ghash, in, BASE_GHASH_POWERS / WIDTH);
        in += (size_t)BASE_GHASH_POWERS * AES_BLOCK_BYTES;
    }
    if (count >= WIDTH) {
        hash = hash_vectors(hash, ghash, in, count / WIDTH);
    }
    memcpy(ghash->sum, &hash, sizeof ghash->sum);
#ifdef NARROW
    NARROW(base_ghash)(ghash, in + count / WIDTH * sizeof(blocks), count % WIDTH);
#endif
}
