// Policies, CRLs and a CA for tests.
#pragma once

#include <ctime>

#include "aketls/ca.h"
#include "aketls/trust.h"
#include "support/identity.h"

namespace tls_test
{

using Crl = Owned<mbedtls_x509_crl, mbedtls_x509_crl_init, mbedtls_x509_crl_free>;

// Appends the identity's leaf to a list.
inline void append(mbedtls_x509_crt *list, const IdentityPtr &identity)
{
    check(mbedtls_x509_crt_parse_der(list, identity->crt->raw.p, identity->crt->raw.len));
}

class Policy
{
public:
    operator aketls_policy *() { return policy_.get(); }

    void trust(const IdentityPtr &identity)
    {
        check(aketls_policy_trust_fingerprint(*this, identity->fingerprint().data()));
    }

    void deny(const IdentityPtr &identity)
    {
        check(aketls_policy_deny_fingerprint(*this, identity->fingerprint().data()));
    }

private:
    std::shared_ptr<aketls_policy> policy_{aketls_policy_new(), aketls_policy_free};
};

// Issues through aketls/ca.h, so that each certificate has its own serial number.
class Authority
{
public:
    explicit Authority(const char *name, Authority *parent = nullptr)
        : identity(make_signed(name, Algorithm::ecdsa, MBEDTLS_X509_KU_KEY_CERT_SIGN))
    {
        aketls_ca issuer = {nullptr, identity->key, test_random, nullptr};
        issuer = parent != nullptr ? parent->signer() : issuer;
        check(aketls_ca_issue_ca(emptied(identity), &issuer, identity->key, name, 0, in_days(9)));
    }

    IdentityPtr issue(const char *name = "client.test")
    {
        IdentityPtr leaf = make_ake15(name);
        const aketls_ca ca = signer();
        check(aketls_ca_issue(emptied(leaf), &ca, leaf->key, &name, 1, 0, in_days(9)));
        return leaf;
    }

    // The leaf will send this CA's certificate behind its own.
    IdentityPtr issue_with_chain()
    {
        IdentityPtr leaf = issue();
        append(leaf->crt, identity);
        return leaf;
    }

    // Appends a CRL to `crls`.
    void revoke(Crl &crls, const IdentityPtr &revoked, int days_valid = 1)
    {
        const aketls_ca ca = signer();
        const mbedtls_x509_crt *crt = revoked->crt;
        check(aketls_ca_revoke(crls, &ca, nullptr, &crt, 1, 0, in_days(days_valid)));
    }

    IdentityPtr identity;

private:
    aketls_ca signer() const { return {identity->crt, identity->key, test_random, nullptr}; }

    static int64_t in_days(int64_t days) { return std::time(nullptr) + days * 86400; }

    static mbedtls_x509_crt *emptied(const IdentityPtr &holder)
    {
        mbedtls_x509_crt_free(holder->crt);
        return holder->crt;
    }
};

} // namespace tls_test
