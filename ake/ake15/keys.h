/* Static keys, in the form that the exchange uses. */
#ifndef AKE15_KEYS_H
#define AKE15_KEYS_H

#include "ake15/set.h"

struct ake15_public_key {
    const ake15_domain *domain;
    ring_poly *p; /* as ring_unpack_vartime leaves it, so that equal keys have equal bytes */
};

struct ake15_private_key {
    ake15_public_key public_key;
    ring_poly *s, *e;
    size_t bytes;     /* of the whole allocation */
    int8_t encoded[]; /* the coefficients of s, then those of e */
};

/* Strictly decodes the packed public polynomial at `in`: a key or a share. */
AKE15_MUST_USE ake15_status ake15_decode_vartime(ring_poly *out, const uint8_t *in,
                                                 const ake_ring *ring);

#endif
