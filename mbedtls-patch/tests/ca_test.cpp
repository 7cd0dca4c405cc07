// The guards of aketls/ca.h, which the program's own checks would hide from tests/e2e/test_ca.py.
#include <gtest/gtest.h>

#include <ctime>

#include "aketls/ca.h"
#include "mbedtls/entropy.h"
#include "support/trust.h"

namespace tls_test
{
namespace
{

constexpr unsigned both_usages = MBEDTLS_X509_KU_KEY_CERT_SIGN | MBEDTLS_X509_KU_CRL_SIGN;

aketls_ca signer(const IdentityPtr &identity)
{
    return {identity->crt, identity->key, test_random, nullptr};
}

int issue(Chain &out, const aketls_ca &ca, const IdentityPtr &subject = cast().client,
          int64_t from = std::time(nullptr))
{
    const char *name = "client.test";
    return aketls_ca_issue(out, &ca, &subject->crt->pk, &name, 1, from, from + 60);
}

int revoke(Crl &out, const aketls_ca &ca, const mbedtls_x509_crt *crt,
           const mbedtls_x509_crl *previous = nullptr)
{
    const int64_t now = std::time(nullptr);
    return aketls_ca_revoke(out, &ca, previous, &crt, crt == nullptr ? 0 : 1, now, now + 60);
}

TEST(Ca, RefusesAnUnfitSigner)
{
    Chain out;
    Crl crl;
    aketls_ca ca = signer(cast().ca);
    ca.key = cast().ecdsa_client->key;
    EXPECT_EQ(issue(out, ca), MBEDTLS_ERR_X509_BAD_INPUT_DATA);
    ca.chain = nullptr;
    EXPECT_EQ(issue(out, ca), MBEDTLS_ERR_X509_BAD_INPUT_DATA);
    EXPECT_EQ(revoke(crl, ca, nullptr), MBEDTLS_ERR_X509_BAD_INPUT_DATA);
    EXPECT_EQ(issue(out, signer(cast().server)), MBEDTLS_ERR_PK_TYPE_MISMATCH);

    const auto only_crls = make_signed("a", Algorithm::ecdsa, MBEDTLS_X509_KU_CRL_SIGN);
    const auto only_certificates =
        make_signed("b", Algorithm::ecdsa, MBEDTLS_X509_KU_KEY_CERT_SIGN);
    EXPECT_EQ(revoke(crl, signer(only_crls), nullptr), MBEDTLS_ERR_X509_BAD_INPUT_DATA); // no CA
    EXPECT_EQ(revoke(crl, signer(only_certificates), nullptr), MBEDTLS_ERR_X509_BAD_INPUT_DATA);
}

TEST(Ca, RefusesAnUnfitSubjectOrDate)
{
    Chain out;
    const aketls_ca ca = signer(cast().ca);
    EXPECT_EQ(issue(out, ca, cast().ecdsa_client), MBEDTLS_ERR_PK_TYPE_MISMATCH);
    EXPECT_EQ(aketls_ca_issue_ca(out, &ca, cast().client->key, "a", 0, 1),
              MBEDTLS_ERR_PK_TYPE_MISMATCH);

    Chain lapsed;
    aketls_ca root = {nullptr, ca.key, test_random, nullptr};
    ASSERT_EQ(aketls_ca_issue_ca(lapsed, &root, root.key, "a", 0, 1), 0);
    root.chain = lapsed;
    EXPECT_EQ(issue(out, root), MBEDTLS_ERR_X509_INVALID_DATE);
}

TEST(Ca, IssuesNothingWithoutRandomness)
{
    Chain out;
    aketls_ca ca = signer(cast().ca);
    ca.f_rng = [](void *, unsigned char *, size_t) { return MBEDTLS_ERR_ENTROPY_SOURCE_FAILED; };
    EXPECT_LT(issue(out, ca), 0);
    EXPECT_EQ(out->raw.len, 0U);
}

TEST(Ca, RevokesOnlyItsOwnInItsOwnCrl)
{
    const auto own = make_signed("ca", Algorithm::ecdsa, both_usages);
    const auto namesake = make_signed("ca", Algorithm::ecdsa, both_usages);
    Chain issued;
    Crl crl, other;
    ASSERT_EQ(issue(issued, signer(own)), 0);
    ASSERT_EQ(revoke(crl, signer(own), issued), 0);
    EXPECT_EQ(mbedtls_x509_crt_is_revoked(issued, crl), 1);
    EXPECT_EQ(revoke(other, signer(namesake), issued), MBEDTLS_ERR_X509_CERT_VERIFY_FAILED);
    EXPECT_EQ(revoke(other, signer(namesake), nullptr, crl), MBEDTLS_ERR_X509_CERT_VERIFY_FAILED);
}

} // namespace
} // namespace tls_test
