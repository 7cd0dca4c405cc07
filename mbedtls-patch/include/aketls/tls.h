/* What the ordinary Mbed TLS calls lack for the AKE15 ciphersuite.
 *
 * A program needs nothing from this header to run the suite. It loads an AKE15 key and certificate
 * with mbedtls_pk_parse_keyfile() and mbedtls_x509_crt_parse_file(), and passes them to
 * mbedtls_ssl_conf_own_cert(). It passes its peers' certificates, or their CAs, to
 * mbedtls_ssl_conf_ca_chain(), and sets MBEDTLS_SSL_VERIFY_REQUIRED. A client also calls
 * mbedtls_ssl_set_hostname(). docs/mbedtls-patch.md describes the behaviour that follows.
 *
 * AKE15 has two forms. A client runs it in TLS 1.2, unless mbedtls_ssl_conf_min_tls_version() asks
 * for TLS 1.3. That form takes one round trip, and needs ake2048 keys and a copy of the peer's
 * certificate on each side. A server offers both.
 *
 * The patched Mbed TLS headers add:
 *
 *   MBEDTLS_TLS_AKE15_WITH_AES_128_GCM_SHA256   the suite of every parameter set but ake4096
 *   MBEDTLS_TLS_AKE15_WITH_AES_256_GCM_SHA384   the suite of ake4096
 *   MBEDTLS_PK_AKE15                            what mbedtls_pk_get_type() says of its keys
 *   MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET            a key or certificate of a parameter set or format
 *                                               version that this build does not know
 *
 * As in Mbed TLS, a function that returns `int` returns 0 or a negative MBEDTLS_ERR_ code, and
 * pointers must not be NULL unless stated. Loaded keys and certificates may be shared between
 * threads. Every string returned is static. */
#ifndef AKETLS_TLS_H
#define AKETLS_TLS_H

#include <stddef.h>
#include <stdint.h>

#include "mbedtls/pk.h"
#include "mbedtls/ssl.h"
#include "mbedtls/x509_crt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The release of aketls as 0xMMNNPP00: major, minor and patch. 0.1.0 has no such macro. */
#define AKETLS_VERSION_NUMBER 0x00020000

#define AKETLS_MUST_USE __attribute__((warn_unused_result))

/* Fills `out` from a cryptographic generator and returns 0, or returns an error code. The
 * generators of Mbed TLS, such as mbedtls_ctr_drbg_random(), have this type. */
typedef int aketls_random_fn(void *p_rng, unsigned char *out, size_t len);

/* Suites */

/* For mbedtls_ssl_conf_ciphersuites(). The default list has all four ahead of every classical
 * suite, and the key picks among them: ake4096 runs only with AES-256 and other sets with AES-128,
 * and a hybrid key runs only with a hybrid suite. TLS 1.3 needs both the key's suite and
 * MBEDTLS_TLS1_3_AES_128_GCM_SHA256 in the list, and negotiates the latter. */
#define AKETLS_SUITE_AES_128_GCM_SHA256 MBEDTLS_TLS_AKE15_WITH_AES_128_GCM_SHA256
#define AKETLS_SUITE_AES_128_GCM_SHA256_NAME "TLS-AKE15-WITH-AES-128-GCM-SHA256"
#define AKETLS_SUITE_AES_256_GCM_SHA384 MBEDTLS_TLS_AKE15_WITH_AES_256_GCM_SHA384
#define AKETLS_SUITE_AES_256_GCM_SHA384_NAME "TLS-AKE15-WITH-AES-256-GCM-SHA384"
#define AKETLS_SUITE_HYBRID_AES_128_GCM_SHA256 MBEDTLS_TLS_AKE15_X25519_WITH_AES_128_GCM_SHA256
#define AKETLS_SUITE_HYBRID_AES_128_GCM_SHA256_NAME "TLS-AKE15-X25519-WITH-AES-128-GCM-SHA256"
#define AKETLS_SUITE_HYBRID_AES_256_GCM_SHA384 MBEDTLS_TLS_AKE15_X25519_WITH_AES_256_GCM_SHA384
#define AKETLS_SUITE_HYBRID_AES_256_GCM_SHA384_NAME "TLS-AKE15-X25519-WITH-AES-256-GCM-SHA384"

#define AKETLS_FALLBACK_DISABLED 0
#define AKETLS_FALLBACK_ENABLED 1

/* A client that holds an AKE15 key offers AKE15 alone, and fails where that cannot be done. With
 * AKETLS_FALLBACK_ENABLED it offers its classical TLS 1.2 suites too. Whoever can forge classical
 * authentication can then choose it. Servers ignore the setting. */
void aketls_ssl_conf_classical_fallback(mbedtls_ssl_config *conf, int fallback);

#define AKETLS_WEAK_SETS_REFUSED 0
#define AKETLS_WEAK_SETS_ALLOWED 1

/* The sets paper-1 to paper-6 are weak, and serve only to repeat published measurements. Their keys
 * and certificates always generate and parse, but a handshake with one fails with
 * AKETLS_CAUSE_WEAK_SET unless this side has set AKETLS_WEAK_SETS_ALLOWED. */
void aketls_ssl_conf_weak_sets(mbedtls_ssl_config *conf, int weak_sets);

/* Sessions */

/* Returns 1 once an AKE15 handshake has finished, in either form, and otherwise 0. In TLS 1.3 the
 * suite does not show it. mbedtls_ssl_get_version_number() gives the form, and the key of
 * mbedtls_ssl_get_peer_cert() the set and whether it is a hybrid. */
int aketls_ssl_is_ake15(const mbedtls_ssl_context *ssl);

/* Returns 1 once a handshake of any suite has finished by resuming a session, and otherwise 0. */
int aketls_ssl_was_resumed(const mbedtls_ssl_context *ssl);

#define AKETLS_SESSION_ID_SIZE 32

/* Copies the session's ID, also after a failed handshake, and returns its length. A session of the
 * TLS 1.3 form has none, and is never resumed. */
size_t aketls_ssl_get_session_id(const mbedtls_ssl_context *ssl,
                                 unsigned char id[AKETLS_SESSION_ID_SIZE]);

/* Record buffers */

/* A context owns 33 KB of record buffers, which it needs only while a record is on its way. A
 * thread that serves many contexts can pass one pair among them, which saves that memory and keeps
 * the pair in the cache. This holds the pair between turns. It starts as all zeros, and is for one
 * thread. Application data does not stay in it, but ciphertext and handshake messages do. */
typedef struct {
    unsigned char *MBEDTLS_PRIVATE(in), *MBEDTLS_PRIVATE(out);
} aketls_buffers;

/* Moves the buffers of `ssl` to `spare`, and wipes and frees any that `spare` had. Does nothing if
 * they hold part of a record or unread data, in DTLS, or on a server that uses session tickets.
 *
 * Call it once a handshake, read, write or close_notify has succeeded, must wait for the transport,
 * or has met the peer's close_notify. Until its buffers are back, `ssl` may be freed, and asked
 * about its peer, suite, version, session, failure and pending data. Any other call on it is
 * undefined. */
void aketls_ssl_release_buffers(mbedtls_ssl_context *ssl, aketls_buffers *spare);

/* Gives `ssl` buffers unless it has them: those of `spare`, or else new ones. If that is done
 * before mbedtls_ssl_setup(), it allocates none. After MBEDTLS_ERR_SSL_ALLOC_FAILED, `ssl` is as it
 * was. */
AKETLS_MUST_USE int aketls_ssl_acquire_buffers(mbedtls_ssl_context *ssl, aketls_buffers *spare);

/* Wipes and frees what `spare` holds, and leaves it empty. */
void aketls_buffers_free(aketls_buffers *spare);

/* Keys */

/* Generates a key into `pk`, which must be initialised and empty, and stays empty on error.
 * `set_name` names a parameter set; NULL means the default, "ake2048".
 *
 * Returns MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET, MBEDTLS_ERR_PK_BAD_INPUT_DATA,
 * MBEDTLS_ERR_PK_ALLOC_FAILED, or MBEDTLS_ERR_ENTROPY_SOURCE_FAILED if `f_rng` fails. */
AKETLS_MUST_USE int aketls_pk_generate(mbedtls_pk_context *pk, const char *set_name,
                                       aketls_random_fn *f_rng, void *p_rng);

/* The same, with a static X25519 key as well. Handshakes then stay secret and mutually
 * authenticated if either half is broken. Both peers need hybrid keys. A weak set has no hybrid,
 * and gives MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET. */
AKETLS_MUST_USE int aketls_pk_generate_hybrid(mbedtls_pk_context *pk, const char *set_name,
                                              aketls_random_fn *f_rng, void *p_rng);

/* Returns 1 for a hybrid private or public key, and otherwise 0. */
int aketls_pk_is_hybrid(const mbedtls_pk_context *pk);

/* The parameter set of a private or public key, such as `&crt->pk`. NULL if it is not AKE15. */
const char *aketls_pk_get_set_name(const mbedtls_pk_context *pk);

/* Writes a private key as unencrypted PKCS#8 in PEM. The caller wipes `buf`.
 *
 * `*olen` becomes the length with the terminating NUL, which is what the parsers of Mbed TLS take.
 * If `size` is too small, `*olen` becomes a size that suffices and the result is
 * MBEDTLS_ERR_BASE64_BUFFER_TOO_SMALL; `buf` may be NULL if `size` is 0. Returns
 * MBEDTLS_ERR_PK_TYPE_MISMATCH unless `pk` is an AKE15 private key. */
AKETLS_MUST_USE int aketls_pk_write_key_pem(const mbedtls_pk_context *pk, unsigned char *buf,
                                            size_t size, size_t *olen);

/* Certificates */

/* Writes the unsigned certificate (RFC 9925) of an AKE15 key in PEM. It allows key agreement only,
 * is no CA, and is trusted only by a peer that holds these exact bytes.
 *
 * Each of the `name_count` names, at least one, is a DNS name or an IPv4 or IPv6 address and
 * becomes a subject alternative name. The first is also the common name. The validity is in seconds
 * since 1970, up to the end of the year 9999. `buf`, `size` and `olen` are as for
 * aketls_pk_write_key_pem().
 *
 * Returns MBEDTLS_ERR_X509_INVALID_NAME, MBEDTLS_ERR_X509_INVALID_DATE, or
 * MBEDTLS_ERR_PK_TYPE_MISMATCH if the key is not AKE15. */
AKETLS_MUST_USE int aketls_crt_write_unsigned_pem(const mbedtls_pk_context *pk,
                                                  const char *const *names, size_t name_count,
                                                  int64_t not_before, int64_t not_after,
                                                  unsigned char *buf, size_t size, size_t *olen);

/* Returns 1 if the certificate is unsigned, and 0 if it has a signature. */
int aketls_crt_is_unsigned(const mbedtls_x509_crt *crt);

#define AKETLS_FINGERPRINT_SIZE 32

/* The SHA-256 of the DER of one parsed certificate, of any kind. */
void aketls_crt_get_fingerprint(const mbedtls_x509_crt *crt,
                                unsigned char fingerprint[AKETLS_FINGERPRINT_SIZE]);

/* Why a handshake failed */

/* The numbers are stable. Later versions may add more. */
typedef enum {
    AKETLS_CAUSE_NONE = 0,            /* no handshake has failed */
    AKETLS_CAUSE_OTHER = 1,           /* the error code says all that is known */
    AKETLS_CAUSE_CONNECTION_LOST = 2, /* the transport failed, ended or timed out */
    AKETLS_CAUSE_PEER_ALERT = 3,      /* the peer gave up; see aketls_ssl_get_alert_received() */

    /* Negotiation */
    AKETLS_CAUSE_NO_COMMON_SUITE = 10,
    AKETLS_CAUSE_SET_MISMATCH = 11, /* the two keys belong to different parameter sets */
    AKETLS_CAUSE_NO_EXTENSION = 12, /* the peer's hello lacks the AKE15 extension */
    AKETLS_CAUSE_NO_EXTENDED_MASTER_SECRET = 13,
    AKETLS_CAUSE_NO_COMMON_VERSION = 14,
    AKETLS_CAUSE_TLS13_DECLINED = 15,    /* the server's alert does not say why */
    AKETLS_CAUSE_SERVER_NOT_PINNED = 16, /* a TLS 1.3 client holds none of our current leaves */

    /* The peer's certificate */
    AKETLS_CAUSE_UNKNOWN_PEER = 20, /* neither pinned nor signed by a trusted CA */
    AKETLS_CAUSE_WRONG_NAME = 21,
    AKETLS_CAUSE_EXPIRED = 22,
    AKETLS_CAUSE_NOT_YET_VALID = 23,
    AKETLS_CAUSE_REVOKED = 24, /* by a CRL, or by aketls_policy_deny_fingerprint() */
    AKETLS_CAUSE_KEY_USAGE = 25,
    AKETLS_CAUSE_DENIED = 26,          /* the program's verification callback refused it */
    AKETLS_CAUSE_BAD_CERTIFICATE = 27, /* malformed, or of an unacceptable algorithm */
    AKETLS_CAUSE_NO_CLIENT_CERTIFICATE = 28,
    AKETLS_CAUSE_WRONG_CERTIFICATE = 29, /* not the one that the hellos named */
    AKETLS_CAUSE_NAME_NOT_ALLOWED = 30,  /* see aketls_policy_allow_name() */
    AKETLS_CAUSE_CRL_OUT_OF_DATE = 31,   /* our CRL for its CA has expired or is not yet valid */
    AKETLS_CAUSE_BAD_CRL = 32,           /* that CRL's signature or algorithm is unacceptable */
    AKETLS_CAUSE_NAME_CONSTRAINT = 33,   /* its CA may not vouch for one of its names */
    AKETLS_CAUSE_UNSUPPORTED_CONSTRAINT = 34, /* its CA has constraints that we cannot enforce */
    AKETLS_CAUSE_CHAIN_TOO_LONG = 35,         /* past a limit of docs/trust.md */

    /* The exchange */
    AKETLS_CAUSE_KEY_NOT_PROVEN = 40, /* the peer did not prove possession of its key */
    AKETLS_CAUSE_SAME_KEY = 41,       /* the peer presented our own key */
    AKETLS_CAUSE_COEFFICIENT = 42,    /* a coefficient at or above q */
    AKETLS_CAUSE_ZERO_POLYNOMIAL = 43,
    AKETLS_CAUSE_WRONG_LENGTH = 44,
    AKETLS_CAUSE_BAD_MESSAGE = 45, /* any other malformed or unexpected message */
    AKETLS_CAUSE_ZERO_X25519 = 46, /* a point of small order, in a hybrid handshake */

    /* This side's set-up */
    AKETLS_CAUSE_OWN_KEY_MISMATCH = 60, /* our private key does not belong to our certificate */
    AKETLS_CAUSE_NOT_VERIFYING = 61,    /* MBEDTLS_SSL_VERIFY_NONE, no trust list or no host name */
    AKETLS_CAUSE_SUITE_DISABLED = 62,   /* the version range, transport or suite list excludes it */
    AKETLS_CAUSE_WEAK_SET = 63,         /* see aketls_ssl_conf_weak_sets() */
    AKETLS_CAUSE_OWN_CHAIN_TOO_LONG = 64, /* our certificates exceed the limit of their set */
    AKETLS_CAUSE_NO_PIN = 65,             /* TLS 1.3, and we hold no certificate for the host */
    AKETLS_CAUSE_SET_NEEDS_TLS12 = 66,    /* TLS 1.3, and our key is not ake2048 */
} aketls_cause;

/* The cause of the failure of the last handshake, on either side and for any suite. It and the
 * alerts below last until mbedtls_ssl_session_reset(). */
aketls_cause aketls_ssl_get_cause(const mbedtls_ssl_context *ssl);

/* The fatal alert, an MBEDTLS_SSL_ALERT_MSG_ value, that ended the handshake; -1 if none did.
 * Alerts in a handshake are not authenticated: log them, but decide nothing by them. */
int aketls_ssl_get_alert_sent(const mbedtls_ssl_context *ssl);
int aketls_ssl_get_alert_received(const mbedtls_ssl_context *ssl);

/* On a server whose handshake failed, gives the fingerprint that the client's hello named, and
 * returns 1. Returns 0 if it read none, as with ake4096. Anyone can name any fingerprint. */
int aketls_ssl_get_claimed_fingerprint(const mbedtls_ssl_context *ssl,
                                       unsigned char fingerprint[AKETLS_FINGERPRINT_SIZE]);

/* A stable identifier for logs and counters, such as "unknown_peer". Accepts any value. */
const char *aketls_cause_name(aketls_cause cause);

/* An alert's registered name, such as "unknown_ca". Accepts any value. */
const char *aketls_alert_name(int alert);

/* A buffer of this size holds any description. */
#define AKETLS_DESCRIPTION_SIZE 256

/* Writes one line for people, cut to `size` and NUL-terminated, that gives the cause and the alert.
 * For example: "the peer does not trust our certificate (received alert unknown_ca)". */
void aketls_ssl_describe_failure(const mbedtls_ssl_context *ssl, char *buf, size_t size);

#ifdef __cplusplus
}
#endif
#endif
