#include "trust/policy.h"

#include <string.h>

#include "mbedtls/platform.h"
#include "sha2/sha256.h"
#include "trust/authority.h"
#include "trust/certificate.h"
#include "trust/digest_map.h"
#include "trust/names.h"
#include "trust/reencode.h"

struct aketls_policy {
    aketls_digest_map trusted, denied, names; /* sets: only the keys matter */
    mbedtls_x509_crt denied_cas;
};

static int add(aketls_digest_map *set, const unsigned char *digest)
{
    return aketls_digest_map_add(set, digest, set) ? 0 : MBEDTLS_ERR_X509_ALLOC_FAILED;
}

static bool has(const aketls_digest_map *set, const unsigned char *digest)
{
    return aketls_digest_map_get(set, digest) != NULL;
}

static bool has_certificate(const aketls_digest_map *set, const mbedtls_x509_crt *crt)
{
    unsigned char fingerprint[AKETLS_FINGERPRINT_SIZE];
    aketls_crt_get_fingerprint(crt, fingerprint);
    return has(set, fingerprint);
}

/* Hashes a name of at most AKETLS_MAX_NAME_LEN bytes with its type. */
static void digest_name(unsigned char *digest, aketls_name name)
{
    unsigned char text[1 + AKETLS_MAX_NAME_LEN] = {(unsigned char)name.type};
    memcpy(text + 1, name.value.data, name.value.len);
    for (size_t i = 1; name.type == MBEDTLS_X509_SAN_DNS_NAME && i <= name.value.len; i++) {
        text[i] = aketls_ascii_lower(text[i]);
    }
    base_sha256(digest, text, 1 + name.value.len);
}

/* Refuses a pattern, a list and a mistyped address, which would never match. Other CAs certify
 * names that aketls_is_dns_name() refuses, such as "device.17", so those pass. */
static bool is_plain_name(const char *name)
{
    const size_t len = strlen(name);
    return strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.") ==
               len &&
           len <= AKETLS_MAX_NAME_LEN && strspn(name, "0123456789.") != len && name[0] != '.' &&
           name[len - 1] != '.' && strstr(name, "..") == NULL;
}

aketls_policy *aketls_policy_new(void)
{
    return mbedtls_calloc(1, sizeof(aketls_policy));
}

void aketls_policy_free(aketls_policy *policy)
{
    if (policy != NULL) {
        aketls_digest_map_free(&policy->trusted);
        aketls_digest_map_free(&policy->denied);
        aketls_digest_map_free(&policy->names);
        mbedtls_x509_crt_free(&policy->denied_cas);
        mbedtls_free(policy);
    }
}

int aketls_policy_trust_fingerprint(aketls_policy *policy,
                                    const unsigned char fingerprint[AKETLS_FINGERPRINT_SIZE])
{
    return add(&policy->trusted, fingerprint);
}

int aketls_policy_deny_fingerprint(aketls_policy *policy,
                                   const unsigned char fingerprint[AKETLS_FINGERPRINT_SIZE])
{
    return add(&policy->denied, fingerprint);
}

int aketls_policy_deny_certificate(aketls_policy *policy, const mbedtls_x509_crt *crt)
{
    unsigned char fingerprint[AKETLS_FINGERPRINT_SIZE];
    aketls_crt_get_fingerprint(crt, fingerprint);
    if (!aketls_digest_map_reserve(&policy->denied)) {
        return MBEDTLS_ERR_X509_ALLOC_FAILED;
    }
    if (!aketls_crt_is_ake15(crt) && aketls_crt_may_issue(crt, true)) {
        DER_TRY(mbedtls_x509_crt_parse_der(&policy->denied_cas, crt->raw.p, crt->raw.len));
    }
    return add(&policy->denied, fingerprint);
}

int aketls_policy_allow_name(aketls_policy *policy, const char *name)
{
    unsigned char digest[AKETLS_DIGEST_LEN];
    uint32_t address[4];
    const aketls_name allowed = aketls_name_from_text(address, name);
    if (allowed.type == MBEDTLS_X509_SAN_DNS_NAME && !is_plain_name(name)) {
        return MBEDTLS_ERR_X509_INVALID_NAME;
    }
    digest_name(digest, allowed);
    return add(&policy->names, digest);
}

bool aketls_policy_trusts_any(const aketls_policy *policy)
{
    return policy != NULL && policy->trusted.count != 0;
}

bool aketls_policy_trusts(const aketls_policy *policy, const mbedtls_x509_crt *leaf)
{
    return aketls_policy_trusts_any(policy) && aketls_crt_is_ake15(leaf) &&
           has_certificate(&policy->trusted, leaf);
}

bool aketls_policy_allows(const aketls_policy *policy, const mbedtls_x509_crt *leaf)
{
    if (policy == NULL || policy->names.count == 0) {
        return true;
    }
    for (const mbedtls_x509_sequence *name = &leaf->subject_alt_names; name != NULL;
         name = name->next) {
        unsigned char digest[AKETLS_DIGEST_LEN];
        if (name->buf.len != 0 && name->buf.len <= AKETLS_MAX_NAME_LEN) {
            digest_name(digest, aketls_alt_name(name));
            if (has(&policy->names, digest)) {
                return true;
            }
        }
    }
    return false;
}

const mbedtls_x509_crt *aketls_policy_denied_cas(const aketls_policy *policy)
{
    return policy != NULL && policy->denied_cas.version != 0 ? &policy->denied_cas : NULL;
}

int aketls_policy_denies(const aketls_policy *policy, const mbedtls_x509_crt *crt,
                         const mbedtls_x509_crt *signer)
{
    if (policy == NULL || policy->denied.count == 0) {
        return 0;
    }
    if (has_certificate(&policy->denied, crt)) {
        return 1;
    }
    if (!AKETLS_HAS_CAS || aketls_crt_is_unsigned(crt)) {
        return 0;
    }
    AKETLS_FOR_EACH_CA (ca, aketls_policy_denied_cas(policy)) {
        if (aketls_crts_share_key(ca, crt)) {
            return 1;
        }
    }
    /* Denying either form, be it from the CA's file or from a log, denies both. */
    unsigned char other[AKETLS_FINGERPRINT_SIZE];
    const int ret = aketls_crt_other_fingerprint(other, crt, signer);
    return ret == 1 ? has(&policy->denied, other) : ret;
}
