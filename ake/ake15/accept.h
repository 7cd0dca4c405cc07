/* Lyubashevsky's rejection step, which makes a share independent of the static key. */
#ifndef AKE15_ACCEPT_H
#define AKE15_ACCEPT_H

#include "ake15/noise.h"
#include "ake15/set.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns true with probability min(1, D(u+v) / (M·D(u))), to within 2^-120.
 *
 * `growth` is |u+v|² - |u|², of magnitude below 2^56. It is secret, and so is the result. */
bool ake15_accept(int64_t growth, const ake15_set *set, ake15_noise *noise);

#ifdef __cplusplus
}
#endif
#endif
