/* Writes a key's own certificate. docs/protocol.md gives the bytes. As everywhere in Mbed TLS, DER
 * is written backwards: each function starts with its last field. */
#include "pk/der.h"
#include "pk/key.h"

#include <stdio.h>
#include <string.h>

#include "aketls/tls.h"
#include "mbedtls/oid.h"
#include "mbedtls/pem.h"
#include "mbedtls/platform.h"
#include "x509_internal.h"

#define MAX_NAME_LEN 253
#define MAX_LABEL_LEN 63
#define LAST_SECOND_OF_9999 INT64_C(253402300799)
#define SERIAL_NUMBER 1
/* Room for all but the key and the names' own bytes, and for what surrounds each name. */
#define FIXED_OVERHEAD 416
#define NAME_OVERHEAD 24

#define WRITE_OID(p, start, oid) mbedtls_asn1_write_oid(p, start, oid, MBEDTLS_OID_SIZE(oid))
#define EXPLICIT_TAG(number) (MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_ASN1_CONSTRUCTED | (number))

typedef struct {
    const mbedtls_pk_context *pk;
    const char *const *names;
    size_t name_count;
    int64_t not_before, not_after;
} contents;

/* Accepts labels of letters, digits, '-' and '_', after an optional "*.". A last label of digits
 * alone is a mistyped address. */
static bool is_dns_name(const char *name)
{
    if (strlen(name) > MAX_NAME_LEN) {
        return false;
    }
    const char *label = strncmp(name, "*.", 2) == 0 ? name + 2 : name;
    for (;;) {
        size_t len =
            strspn(label, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
        if (len == 0 || len > MAX_LABEL_LEN) {
            return false;
        }
        if (label[len] != '.') {
            return label[len] == '\0' && strspn(label, "0123456789") != len;
        }
        label += len + 1;
    }
}

static int write_alt_name(unsigned char **p, const unsigned char *start, const char *name)
{
    uint32_t address[4];
    size_t address_len = mbedtls_x509_crt_parse_cn_inet_pton(name, address);
    if (address_len != 0) {
        return mbedtls_asn1_write_tagged_string(
            p, start, MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_IP_ADDRESS,
            (const char *)address, address_len);
    }
    if (!is_dns_name(name)) {
        return MBEDTLS_ERR_X509_INVALID_NAME;
    }
    return mbedtls_asn1_write_tagged_string(
        p, start, MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_DNS_NAME, name, strlen(name));
}

static int write_extensions(unsigned char **p, const unsigned char *start, const contents *crt)
{
    static const unsigned char fixed[] = {/* basicConstraints, critical: not a CA */
                                          0x30, 0x0c, 0x06, 0x03, 0x55, 0x1d, 0x13, 0x01, 0x01,
                                          0xff, 0x04, 0x02, 0x30, 0x00,
                                          /* keyUsage, critical: keyAgreement */
                                          0x30, 0x0e, 0x06, 0x03, 0x55, 0x1d, 0x0f, 0x01, 0x01,
                                          0xff, 0x04, 0x04, 0x03, 0x02, 0x03, 0x08};
    const unsigned char *end = *p;
    for (size_t i = crt->name_count; i-- > 0;) {
        DER_TRY(write_alt_name(p, start, crt->names[i]));
    }
    DER_TRY(der_wrap(p, start, end, DER_SEQUENCE));
    DER_TRY(der_wrap(p, start, end, MBEDTLS_ASN1_OCTET_STRING));
    DER_TRY(WRITE_OID(p, start, MBEDTLS_OID_SUBJECT_ALT_NAME));
    DER_TRY(der_wrap(p, start, end, DER_SEQUENCE));

    DER_TRY(mbedtls_asn1_write_raw_buffer(p, start, fixed, sizeof fixed));
    DER_TRY(der_wrap(p, start, end, DER_SEQUENCE));
    return der_wrap(p, start, end, EXPLICIT_TAG(3));
}

static int write_common_name(unsigned char **p, const unsigned char *start, const char *name)
{
    const unsigned char *end = *p;
    DER_TRY(mbedtls_asn1_write_utf8_string(p, start, name, strlen(name)));
    DER_TRY(WRITE_OID(p, start, MBEDTLS_OID_AT_CN));
    DER_TRY(der_wrap(p, start, end, DER_SEQUENCE));
    DER_TRY(der_wrap(p, start, end, MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SET));
    return der_wrap(p, start, end, DER_SEQUENCE);
}

/* RFC 5280 wants two digits for a year before 2050, and four from then on. */
static int write_time(unsigned char **p, const unsigned char *start, int64_t seconds)
{
    mbedtls_x509_time time;
    char text[sizeof "YYYYMMDDhhmmssZ"];
    if (mbedtls_x509_time_gmtime(seconds, &time) != 0 ||
        snprintf(text, sizeof text, "%04d%02d%02d%02d%02d%02dZ", time.year, time.mon, time.day,
                 time.hour, time.min, time.sec) != sizeof text - 1) {
        return MBEDTLS_ERR_X509_INVALID_DATE;
    }
    bool is_short = time.year < 2050;
    const char *digits = is_short ? text + 2 : text;
    return mbedtls_asn1_write_tagged_string(
        p, start, is_short ? MBEDTLS_ASN1_UTC_TIME : MBEDTLS_ASN1_GENERALIZED_TIME, digits,
        strlen(digits));
}

static int write_signature_algorithm(unsigned char **p, const unsigned char *start)
{
    const unsigned char *end = *p;
    DER_TRY(WRITE_OID(p, start, MBEDTLS_OID_ALG_UNSIGNED));
    return der_wrap(p, start, end, DER_SEQUENCE);
}

static int write_body(unsigned char **p, unsigned char *start, const contents *crt)
{
    const unsigned char *end = *p;
    DER_TRY(write_extensions(p, start, crt));
    int key_len = mbedtls_pk_write_pubkey_der(crt->pk, start, (size_t)(*p - start));
    DER_TRY(key_len);
    *p -= key_len;
    DER_TRY(write_common_name(p, start, crt->names[0])); /* subject */

    const unsigned char *validity_end = *p;
    DER_TRY(write_time(p, start, crt->not_after));
    DER_TRY(write_time(p, start, crt->not_before));
    DER_TRY(der_wrap(p, start, validity_end, DER_SEQUENCE));

    DER_TRY(write_common_name(p, start, crt->names[0])); /* issuer */
    DER_TRY(write_signature_algorithm(p, start));
    DER_TRY(mbedtls_asn1_write_int(p, start, SERIAL_NUMBER));

    const unsigned char *version_end = *p;
    DER_TRY(mbedtls_asn1_write_int(p, start, MBEDTLS_X509_CRT_VERSION_3));
    DER_TRY(der_wrap(p, start, version_end, EXPLICIT_TAG(0)));
    return der_wrap(p, start, end, DER_SEQUENCE);
}

static int write_certificate(unsigned char *buf, size_t size, const contents *crt)
{
    static const unsigned char empty_signature[] = {MBEDTLS_ASN1_BIT_STRING, 1, 0};
    unsigned char *end = buf + size, *p = end;
    DER_TRY(mbedtls_asn1_write_raw_buffer(&p, buf, empty_signature, sizeof empty_signature));
    DER_TRY(write_signature_algorithm(&p, buf));
    DER_TRY(write_body(&p, buf, crt));
    return der_wrap(&p, buf, end, DER_SEQUENCE);
}

int aketls_crt_write_unsigned_pem(const mbedtls_pk_context *pk, const char *const *names,
                                  size_t name_count, int64_t not_before, int64_t not_after,
                                  unsigned char *buf, size_t size, size_t *olen)
{
    *olen = 0;
    const ake15_set *set = aketls_key_set(pk);
    if (set == NULL) {
        return MBEDTLS_ERR_PK_TYPE_MISMATCH;
    }
    if (name_count == 0) {
        return MBEDTLS_ERR_X509_INVALID_NAME;
    }
    if (not_before < 0 || not_after < not_before || not_after > LAST_SECOND_OF_9999) {
        return MBEDTLS_ERR_X509_INVALID_DATE;
    }

    size_t der_size = ake15_public_key_bytes(set) + FIXED_OVERHEAD + 2 * strlen(names[0]);
    for (size_t i = 0; i < name_count; i++) {
        der_size += strlen(names[i]) + NAME_OVERHEAD;
    }
    unsigned char *der = mbedtls_calloc(1, der_size);
    if (der == NULL) {
        return MBEDTLS_ERR_X509_ALLOC_FAILED;
    }
    const contents crt = {pk, names, name_count, not_before, not_after};
    int ret = write_certificate(der, der_size, &crt);
    if (ret >= 0) {
        ret =
            mbedtls_pem_write_buffer("-----BEGIN CERTIFICATE-----\n", "-----END CERTIFICATE-----\n",
                                     der + der_size - ret, (size_t)ret, buf, size, olen);
    }
    mbedtls_free(der);
    return ret;
}
