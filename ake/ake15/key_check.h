/* The bound on a static key that keeps |(s·c, e·c)| within what the accept test can hide. */
#ifndef AKE15_KEY_CHECK_H
#define AKE15_KEY_CHECK_H

#include "ake15/set.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With A = s(X)·s(1/X) + e(X)·e(1/X): whether A_0 <= B1 and A_1² + ... + A_(n-1)² <= B2.
 *
 * `secret` is the n coefficients of s, then those of e. It and the result are secret. Overwrites
 * the 2n values of `scratch`. */
bool ake15_key_check(int16_t *scratch, const int8_t *secret, const ake15_set *set);

#ifdef __cplusplus
}
#endif
#endif
