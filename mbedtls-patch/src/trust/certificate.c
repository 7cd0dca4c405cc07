#include "trust/certificate.h"

#include <stdatomic.h>
#include <string.h>

#include "hooks/x509.h"
#include "mbedtls/error.h"
#include "mbedtls/oid.h"
#include "mbedtls/platform.h"
#include "pk/key.h"
#include "sha2/sha256.h"
#include "sha2/sha384.h"
#include "trust/der_reader.h"

_Static_assert(sizeof((mbedtls_x509_crt *)0)->fingerprint == BASE_SHA384_BYTES,
               "a certificate has room for the hash of any set");
_Static_assert(AKETLS_FINGERPRINT_SIZE == BASE_SHA256_BYTES, "programs see SHA-256 only");

reader aketls_crt_fingerprint(const mbedtls_x509_crt *crt)
{
    return (reader){crt->fingerprint, ake15_set_hash_bytes(aketls_key_set(&crt->pk))};
}

int aketls_crt_is_unsigned(const mbedtls_x509_crt *crt)
{
    return MBEDTLS_OID_CMP(MBEDTLS_OID_ALG_UNSIGNED, &crt->sig_oid) == 0;
}

void aketls_crt_get_fingerprint(const mbedtls_x509_crt *crt,
                                unsigned char fingerprint[AKETLS_FINGERPRINT_SIZE])
{
    if (aketls_crt_is_ake15(crt) && aketls_crt_fingerprint(crt).len == BASE_SHA256_BYTES) {
        memcpy(fingerprint, crt->fingerprint, AKETLS_FINGERPRINT_SIZE);
    } else {
        base_sha256(fingerprint, crt->raw.p, crt->raw.len);
    }
}

bool aketls_crt_matches(const mbedtls_x509_crt *crt, reader fingerprint)
{
    return crt != NULL && fingerprint.len <= sizeof crt->fingerprint &&
           memcmp(crt->fingerprint, fingerprint.data, fingerprint.len) == 0 &&
           aketls_crt_is_ake15(crt) && aketls_crt_fingerprint(crt).len == fingerprint.len;
}

bool aketls_der_has_ake15_key(reader der)
{
    reader whole = {0}, fields = {0}, field = {0}, algorithm = {0}, oid = {0};
    (void)aketls_der_read(&der, DER_SEQUENCE, &whole);
    (void)aketls_der_read(&whole, DER_SEQUENCE, &fields);
    (void)aketls_der_read(&fields, DER_EXPLICIT(0), &field); /* the version */
    /* The key follows the serial number, the algorithm, the issuer, the dates and the subject. */
    for (int i = 0, tag; i < 6; i++) {
        (void)aketls_der_read_any(&fields, &tag, &field);
    }
    (void)aketls_der_read(&field, DER_SEQUENCE, &algorithm);
    (void)aketls_der_read(&algorithm, MBEDTLS_ASN1_OID, &oid);
    return der_equal(oid, DER_OID(MBEDTLS_OID_AKE15));
}

/* How many certificates own one `raw`. */
struct aketls_der_owners {
    atomic_size_t count;
};

/* Bytes that the original only borrows may go before the copy does. Without an operating system
 * they are taken to be in flash. */
static bool can_share_der(const mbedtls_x509_crt *original)
{
#if defined(AKETLS_NO_OS)
    (void)original;
    return true;
#else
    return original->der_owners != NULL;
#endif
}

/* The stock parser does the copying. The hooks below see `original` and skip the slow parts. */
int aketls_crt_copy(mbedtls_x509_crt *copy, const mbedtls_x509_crt *original)
{
    copy->original = original;
    int ret = mbedtls_x509_crt_parse_der_with_ext_cb(copy, original->raw.p, original->raw.len,
                                                     !can_share_der(original), NULL, NULL);
    copy->original = NULL;
    return ret;
}

static int count_owner(mbedtls_x509_crt *crt)
{
    if (crt->own_buffer) {
        crt->der_owners = mbedtls_calloc(1, sizeof *crt->der_owners);
        if (crt->der_owners == NULL) {
            return MBEDTLS_ERR_X509_ALLOC_FAILED;
        }
        atomic_init(&crt->der_owners->count, 1);
    } else if (crt->original != NULL && crt->original->der_owners != NULL) {
        crt->own_buffer = 1;
        crt->der_owners = crt->original->der_owners;
        atomic_fetch_add(&crt->der_owners->count, 1);
    }
    return 0;
}

bool aketls_hook_crt_release_der(mbedtls_x509_crt *crt)
{
    if (crt->der_owners != NULL && atomic_fetch_sub(&crt->der_owners->count, 1) != 1) {
        return false;
    }
    mbedtls_free(crt->der_owners);
    return true;
}

int aketls_hook_crt_parse_key(mbedtls_x509_crt *crt, unsigned char **p, const unsigned char *end)
{
    if (crt->original == NULL) {
        return mbedtls_pk_parse_subpubkey(p, end, &crt->pk);
    }
    aketls_key_share(&crt->pk, &crt->original->pk);
    *p += crt->original->pk_raw.len;
    return 0;
}

static int check_unsigned(const mbedtls_x509_crt *crt, const mbedtls_x509_buf *sig_params)
{
    if (!aketls_crt_is_ake15(crt)) {
        /* What stock Mbed TLS says: a key that can sign has no need of this. */
        return MBEDTLS_ERROR_ADD(MBEDTLS_ERR_X509_UNKNOWN_SIG_ALG, MBEDTLS_ERR_OID_NOT_FOUND);
    }
    if (sig_params->tag != 0 || crt->sig.len != 0) {
        return MBEDTLS_ERR_X509_INVALID_SIGNATURE;
    }
    return crt->ca_istrue ? MBEDTLS_ERR_X509_INVALID_EXTENSIONS : 0;
}

static void take_fingerprint(mbedtls_x509_crt *crt)
{
    if (aketls_crt_fingerprint(crt).len == BASE_SHA384_BYTES) {
        base_sha384(crt->fingerprint, crt->raw.p, crt->raw.len);
    } else {
        base_sha256(crt->fingerprint, crt->raw.p, crt->raw.len);
    }
}

int aketls_hook_crt_parsed(mbedtls_x509_crt *crt, const mbedtls_x509_buf *sig_params)
{
    if (crt->original != NULL) {
        memcpy(crt->fingerprint, crt->original->fingerprint, sizeof crt->fingerprint);
    } else if (aketls_crt_is_ake15(crt)) {
        take_fingerprint(crt);
    }
    const int ret = aketls_crt_is_unsigned(crt) ? check_unsigned(crt, sig_params) : 0;
    return ret == 0 && aketls_crt_is_ake15(crt) ? count_owner(crt) : ret;
}
