#include "pk/key.h"

#include <stdatomic.h>

#include "aketls/tls.h"
#include "hooks/pk.h"
#include "mbedtls/entropy.h"
#include "mbedtls/platform.h"
#include "pk_wrap.h"

/* At most one of the two keys is set, and it never changes afterwards. */
typedef struct {
    atomic_size_t owners;
    ake15_public_key *public_key;
    ake15_private_key *private_key;
    bool is_hybrid;
    aketls_x25519 x25519;
} shared_key;

static shared_key *key_of(const mbedtls_pk_context *pk)
{
    return pk != NULL && pk->pk_info == &aketls_hook_pk_info ? pk->pk_ctx : NULL;
}

const ake15_private_key *aketls_key_private(const mbedtls_pk_context *pk)
{
    const shared_key *key = key_of(pk);
    return key != NULL ? key->private_key : NULL;
}

const ake15_public_key *aketls_key_public(const mbedtls_pk_context *pk)
{
    const shared_key *key = key_of(pk);
    if (key == NULL) {
        return NULL;
    }
    return key->private_key != NULL ? ake15_private_key_public(key->private_key) : key->public_key;
}

const ake15_set *aketls_key_set(const mbedtls_pk_context *pk)
{
    const ake15_public_key *key = aketls_key_public(pk);
    return key != NULL ? ake15_public_key_set(key) : NULL;
}

const aketls_x25519 *aketls_key_x25519(const mbedtls_pk_context *pk)
{
    const shared_key *key = key_of(pk);
    return key != NULL && key->is_hybrid ? &key->x25519 : NULL;
}

aketls_kind aketls_key_kind(const mbedtls_pk_context *pk)
{
    const ake15_set *set = aketls_key_set(pk);
    return set == NULL ? 0 : ake15_set_id(set) | (aketls_pk_is_hybrid(pk) ? AKETLS_KIND_HYBRID : 0);
}

const ake15_set *aketls_kind_set(size_t kind)
{
    const ake15_set *set = kind <= UINT16_MAX ? ake15_set_by_id(kind & ~AKETLS_KIND_HYBRID) : NULL;
    return set != NULL && kind & AKETLS_KIND_HYBRID && ake15_set_weakness(set) != NULL ? NULL : set;
}

aketls_x25519 *aketls_key_add_x25519(mbedtls_pk_context *pk)
{
    shared_key *key = pk->pk_ctx;
    key->is_hybrid = true;
    return &key->x25519;
}

void aketls_key_adopt_public(mbedtls_pk_context *pk, ake15_public_key *key)
{
    ((shared_key *)pk->pk_ctx)->public_key = key;
}

void aketls_key_adopt_private(mbedtls_pk_context *pk, ake15_private_key *key)
{
    ((shared_key *)pk->pk_ctx)->private_key = key;
}

void aketls_key_share(mbedtls_pk_context *pk, const mbedtls_pk_context *owner)
{
    shared_key *key = owner->pk_ctx;
    atomic_fetch_add(&key->owners, 1);
    pk->pk_info = owner->pk_info;
    pk->pk_ctx = key;
}

bool aketls_key_is_pair(const mbedtls_pk_context *public_key, const mbedtls_pk_context *private_key)
{
    const shared_key *certified = key_of(public_key), *own = key_of(private_key);
    return certified != NULL && own != NULL && own->private_key != NULL &&
           aketls_key_kind(public_key) == aketls_key_kind(private_key) &&
           memcmp(certified->x25519.point, own->x25519.point, AKETLS_X25519_BYTES) == 0 &&
           ake15_public_key_equal(aketls_key_public(public_key), aketls_key_public(private_key));
}

const char *aketls_pk_get_set_name(const mbedtls_pk_context *pk)
{
    const ake15_set *set = aketls_key_set(pk);
    return set != NULL ? ake15_set_name(set) : NULL;
}

int aketls_pk_is_hybrid(const mbedtls_pk_context *pk)
{
    return aketls_key_x25519(pk) != NULL;
}

int aketls_pk_generate(mbedtls_pk_context *pk, const char *set_name, mbedtls_f_rng_t *f_rng,
                       void *p_rng)
{
    const ake15_set *set = set_name != NULL ? ake15_set_by_name(set_name) : ake15_set_by_index(0);
    if (set == NULL) {
        return MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET;
    }
    int ret = mbedtls_pk_setup(pk, &aketls_hook_pk_info);
    if (ret != 0) {
        return ret;
    }

    ake15_private_key *key;
    ake15_status status = ake15_private_key_generate(&key, set, f_rng, p_rng);
    if (status == AKE15_OK) {
        aketls_key_adopt_private(pk, key);
        return 0;
    }
    mbedtls_pk_free(pk);
    switch (status) {
    case AKE15_ERR_MEMORY:
        return MBEDTLS_ERR_PK_ALLOC_FAILED;
    case AKE15_ERR_RANDOM:
        return MBEDTLS_ERR_ENTROPY_SOURCE_FAILED;
    default:
        return MBEDTLS_ERR_PK_BAD_INPUT_DATA;
    }
}

int aketls_pk_generate_hybrid(mbedtls_pk_context *pk, const char *set_name, mbedtls_f_rng_t *f_rng,
                              void *p_rng)
{
    int ret = aketls_pk_generate(pk, set_name, f_rng, p_rng);
    if (ret != 0) {
        return ret;
    }
    ret = aketls_kind_set(aketls_key_kind(pk) | AKETLS_KIND_HYBRID) != NULL
              ? aketls_x25519_generate(aketls_key_add_x25519(pk), f_rng, p_rng)
              : MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET;
    if (ret != 0) {
        mbedtls_pk_free(pk);
    }
    return ret;
}

/* The methods of the key type. It can neither sign nor encrypt. */

static size_t get_bitlen(mbedtls_pk_context *pk)
{
    const ake15_set *set = aketls_key_set(pk);
    return set != NULL ? 8 * ake15_public_key_bytes(set) : 0;
}

static int can_do(mbedtls_pk_type_t type)
{
    return type == MBEDTLS_PK_AKE15;
}

static int check_pair(mbedtls_pk_context *pub, mbedtls_pk_context *prv, mbedtls_f_rng_t *f_rng,
                      void *p_rng)
{
    (void)f_rng;
    (void)p_rng;
    return aketls_key_is_pair(pub, prv) ? 0 : MBEDTLS_ERR_PK_BAD_INPUT_DATA;
}

static void *allocate(void)
{
    shared_key *key = mbedtls_calloc(1, sizeof *key);
    if (key != NULL) {
        atomic_init(&key->owners, 1);
    }
    return key;
}

static void release(void *ctx)
{
    shared_key *key = ctx;
    if (atomic_fetch_sub(&key->owners, 1) == 1) {
        ake15_public_key_free(key->public_key);
        ake15_private_key_free(key->private_key);
        mbedtls_zeroize_and_free(key, sizeof *key);
    }
}

const mbedtls_pk_info_t aketls_hook_pk_info = {
    .type = MBEDTLS_PK_AKE15,
    .name = "AKE15", /* mbedtls_x509_crt_info() has room for 8 characters */
    .get_bitlen = get_bitlen,
    .can_do = can_do,
    .check_pair_func = check_pair,
    .ctx_alloc_func = allocate,
    .ctx_free_func = release,
};
