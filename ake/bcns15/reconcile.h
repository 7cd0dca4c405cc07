/* Peikert's reconciliation: two close polynomials give the same bits. Both functions are constant
 * time. Bit i of a string is bit i % 8 of its byte i / 8. */
#ifndef BCNS15_RECONCILE_H
#define BCNS15_RECONCILE_H

#include "bcns15/poly.h"

#ifdef __cplusplus
extern "C" {
#endif

#define BCNS15_COIN_BYTES (BCNS15_N / 4)

/* dbl, rounding and cross-rounding. Coefficient i is doubled to V = 2v - t mod 2q, where t is coin
 * 2i minus coin 2i + 1. Its hint is floor(2V/q) mod 2, and its key bit is set for V in
 * [q/2, 3q/2). */
void bcns15_round(uint8_t key[BCNS15_KEY_BYTES], uint8_t hint[BCNS15_HINT_BYTES],
                  const bcns15_poly *v, const uint8_t coins[BCNS15_COIN_BYTES]);

/* rec. A key bit is set for 2w in [3q/4, 7q/4) if the hint is 0, and in [q/4, 5q/4) if it is 1. */
void bcns15_reconcile(uint8_t key[BCNS15_KEY_BYTES], const bcns15_poly *w,
                      const uint8_t hint[BCNS15_HINT_BYTES]);

#ifdef __cplusplus
}
#endif
#endif
