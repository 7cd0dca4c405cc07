/* Stock TLS 1.2 resumes a session without looking at its peer again, so a removed, expired or
 * revoked peer would stay in. So would the peer of another host that shares the cache. */
#include "ssl/resumption.h"

#include "x509/certificate.h"

/* mbedtls_ssl_verify_certificate() would send an alert, where a full handshake should follow. */
bool aketls_session_is_trusted(const mbedtls_ssl_context *ssl, const mbedtls_ssl_session *session)
{
    const mbedtls_ssl_config *conf = ssl->conf;
    const mbedtls_ssl_handshake_params *handshake = ssl->handshake;
    const bool has_own_trust = handshake->sni_ca_chain != NULL;
    const bool has_own_callback = ssl->f_vrfy != NULL;
    uint32_t flags = 0;

    return session->peer_cert != NULL &&
           mbedtls_x509_crt_verify_with_profile(
               session->peer_cert, has_own_trust ? handshake->sni_ca_chain : conf->ca_chain,
               has_own_trust ? handshake->sni_ca_crl : conf->ca_crl, conf->cert_profile,
               aketls_is_client(ssl) ? mbedtls_ssl_get_hostname_pointer(ssl) : NULL, &flags,
               has_own_callback ? ssl->f_vrfy : conf->f_vrfy,
               has_own_callback ? ssl->p_vrfy : conf->p_vrfy) == 0;
}

bool aketls_hook_server_may_resume(const mbedtls_ssl_context *ssl,
                                   const mbedtls_ssl_session *cached)
{
    return !aketls_is_negotiated(ssl) ||
           (aketls_crt_matches(cached->peer_cert,
                               aketls_client_fingerprint(ssl->handshake->aketls)) &&
            aketls_session_is_trusted(ssl, cached));
}

void aketls_abandon_resumption(mbedtls_ssl_context *ssl)
{
    mbedtls_ssl_session *session = ssl->session_negotiate;
    mbedtls_ssl_session_free(session);
    mbedtls_ssl_session_init(session);
    session->tls_version = MBEDTLS_SSL_VERSION_TLS1_2;
    session->endpoint = ssl->conf->endpoint;
    ssl->handshake->resume = 0;
}
