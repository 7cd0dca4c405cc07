/* An AKE15 key inside an mbedtls_pk_context. */
#ifndef AKETLS_PK_KEY_H
#define AKETLS_PK_KEY_H

#include "common.h"

#include "ake/ake15.h"
#include "mbedtls/pk.h"

/* Each returns NULL unless `pk`, which may be NULL, holds such a key. */
const ake15_public_key *aketls_key_public(const mbedtls_pk_context *pk);
const ake15_private_key *aketls_key_private(const mbedtls_pk_context *pk);
const ake15_set *aketls_key_set(const mbedtls_pk_context *pk);

/* Each hands a key over to a context that is set up and empty. */
void aketls_key_adopt_public(mbedtls_pk_context *pk, ake15_public_key *key);
void aketls_key_adopt_private(mbedtls_pk_context *pk, ake15_private_key *key);

/* Makes the empty `pk` another owner of the AKE15 key in `owner`. Either may be freed first, in
 * any thread. */
void aketls_key_share(mbedtls_pk_context *pk, const mbedtls_pk_context *owner);

/* Whether `private_key` is the private half of `public_key`. */
bool aketls_key_is_pair(const mbedtls_pk_context *public_key,
                        const mbedtls_pk_context *private_key);

/* Room for the DER around an encoded key, as SubjectPublicKeyInfo or as PKCS#8. */
#define AKETLS_KEY_DER_OVERHEAD 64

#endif
