/* An AKE15 key inside an mbedtls_pk_context. */
#ifndef AKETLS_PK_KEY_H
#define AKETLS_PK_KEY_H

#include "common.h"

#include "ake/ake15.h"
#include "mbedtls/pk.h"
#include "pk/x25519.h"

/* What two keys must share to run a handshake, as key files and hellos give it: the id of the set,
 * plus AKETLS_KIND_HYBRID if the key has an X25519 half. */
typedef uint16_t aketls_kind;
#define AKETLS_KIND_HYBRID 0x8000

/* NULL if this build has no such kind. A weak set has no hybrid. */
const ake15_set *aketls_kind_set(size_t kind);

/* What X25519 adds to each key and key-exchange message: 32 bytes or none. */
static inline size_t aketls_kind_x25519_bytes(aketls_kind kind)
{
    return kind & AKETLS_KIND_HYBRID ? AKETLS_X25519_BYTES : 0;
}

/* 0 unless `pk` holds an AKE15 key. */
aketls_kind aketls_key_kind(const mbedtls_pk_context *pk);

/* Each returns NULL unless `pk`, which may be NULL, holds such a key. */
const ake15_public_key *aketls_key_public(const mbedtls_pk_context *pk);
const ake15_private_key *aketls_key_private(const mbedtls_pk_context *pk);
const ake15_set *aketls_key_set(const mbedtls_pk_context *pk);
/* In a public key, `secret` is zero. */
const aketls_x25519 *aketls_key_x25519(const mbedtls_pk_context *pk);

/* Each hands a key over to a context that is set up and empty. */
void aketls_key_adopt_public(mbedtls_pk_context *pk, ake15_public_key *key);
void aketls_key_adopt_private(mbedtls_pk_context *pk, ake15_private_key *key);
/* Makes that key a hybrid, and returns its X25519 half for the caller to fill. */
aketls_x25519 *aketls_key_add_x25519(mbedtls_pk_context *pk);

/* Makes the empty `pk` another owner of the AKE15 key in `owner`. Either may be freed first, in
 * any thread. */
void aketls_key_share(mbedtls_pk_context *pk, const mbedtls_pk_context *owner);

/* Whether `private_key` is the private half of `public_key`. */
bool aketls_key_is_pair(const mbedtls_pk_context *public_key,
                        const mbedtls_pk_context *private_key);

/* Room for the DER and the X25519 half around an AKE15 key, in SubjectPublicKeyInfo or PKCS#8. */
#define AKETLS_KEY_DER_OVERHEAD 96

#endif
