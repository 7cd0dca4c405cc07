#include "bcns15/reconcile.h"

void bcns15_round(uint8_t key[BCNS15_KEY_BYTES], uint8_t hint[BCNS15_HINT_BYTES],
                  const bcns15_poly *v, const uint8_t coins[BCNS15_COIN_BYTES])
{
    for (size_t byte = 0; byte < BCNS15_N / 8; byte++) {
        uint64_t pairs = coins[2 * byte] | (uint64_t)coins[2 * byte + 1] << 8;
        uint64_t key_bits = 0, hint_bits = 0;

        for (size_t bit = 0; bit < 8; bit++, pairs >>= 2) {
            /* 2q keeps this positive. It adds 4 to the quarter, of which two bits are used. */
            uint64_t doubled =
                2 * (v->at[8 * byte + bit] + BCNS15_Q) - (pairs & 1) + (pairs >> 1 & 1);
            uint64_t quarter = bcns15_quotient(2 * doubled);

            hint_bits |= (quarter & 1) << bit;
            key_bits |= ((quarter + 1) >> 1 & 1) << bit; /* quarters 1 and 2 */
        }
        key[byte] = (uint8_t)key_bits;
        hint[byte] = (uint8_t)hint_bits;
    }
}

void bcns15_reconcile(uint8_t key[BCNS15_KEY_BYTES], const bcns15_poly *w,
                      const uint8_t hint[BCNS15_HINT_BYTES])
{
    for (size_t byte = 0; byte < BCNS15_N / 8; byte++) {
        uint64_t hint_bits = hint[byte], key_bits = 0;

        for (size_t bit = 0; bit < 8; bit++, hint_bits >>= 1) {
            uint64_t eighth = bcns15_quotient(8 * (uint64_t)w->at[8 * byte + bit]);

            /* Eighths 3 to 6, or 1 to 4. */
            key_bits |= ((eighth + 1 + 2 * (hint_bits & 1)) >> 2 & 1) << bit;
        }
        key[byte] = (uint8_t)key_bits;
    }
}
