/* The curves behind x25519.h. They leave secrets on the stack, within BASE_STACK_WIPE_BYTES. */
#ifndef BASE_X25519_KERNELS_H
#define BASE_X25519_KERNELS_H

#include "x25519/x25519.h"

typedef void x25519_public_fn(uint8_t *point, const uint8_t *secret);
typedef void x25519_agree_fn(uint8_t *shared, const base_x25519_pair *pairs, size_t count);

x25519_public_fn base_x25519_public_everest, base_x25519_public_lib25519;
x25519_agree_fn base_x25519_agree_everest, base_x25519_agree_lib25519,
    base_x25519_agree_lib25519_ifma;

#endif
