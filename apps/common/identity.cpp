#include "common/identity.h"

#include "common/error.h"
#include "common/parameter_set.h"
#include "common/random.h"
#include "common/text.h"

#include <aketls/tls.h>
#include <mbedtls/base64.h>
#include <mbedtls/pem.h>

#include <ctime>

namespace app
{
namespace
{

constexpr int64_t hour_seconds = 3600;
constexpr int64_t day_seconds = 24 * hour_seconds;

// Calls write(buffer, size, &length) once for the size and once for the text, which ends in NUL.
template <typename Write> int write_text(SecretBytes &text, Write write)
{
    size_t length = 0;
    int result = write(nullptr, 0, &length);
    if (result == MBEDTLS_ERR_BASE64_BUFFER_TOO_SMALL) {
        text.resize(length);
        result = write(text.data(), text.size(), &length);
        text.resize(length);
    }
    return result;
}

template <typename Write> SecretBytes pem_from(Write write)
{
    SecretBytes text;
    check(write_text(text, write), "cannot write PEM");
    text.pop_back();
    return text;
}

} // namespace

Identity generate_identity(const std::string &name, const std::string &set, long days)
{
    const Random random;
    Identity identity;
    check(aketls_pk_generate(identity.key.get(), ake15_set_name(set_named(set)), Random::generate,
                             random.context()),
          "cannot generate a key");

    const int64_t now = std::time(nullptr);
    const char *names[] = {name.c_str()};
    SecretBytes pem;
    const int result = write_text(pem, [&](unsigned char *buffer, size_t size, size_t *length) {
        return aketls_crt_write_unsigned_pem(identity.key.get(), names, 1, now - hour_seconds,
                                             now + days * day_seconds, buffer, size, length);
    });
    if (result == MBEDTLS_ERR_X509_INVALID_NAME) {
        throw UsageError(quote(name) + " is neither a DNS name nor an IP address; use letters, "
                                       "digits, hyphens and dots, and --out for the files' path");
    }
    check(result, "cannot make a certificate");
    check(mbedtls_x509_crt_parse(identity.chain.get(), pem.data(), pem.size()),
          "cannot read the new certificate");
    return identity;
}

SecretBytes to_pem(const mbedtls_pk_context &key)
{
    return pem_from([&](unsigned char *buffer, size_t size, size_t *length) {
        return aketls_pk_write_key_pem(&key, buffer, size, length);
    });
}

SecretBytes to_pem(const mbedtls_x509_crt &certificate)
{
    return to_pem("CERTIFICATE", certificate.raw.p, certificate.raw.len);
}

SecretBytes to_pem(const std::string &label, const uint8_t *der, size_t der_size)
{
    const std::string header = "-----BEGIN " + label + "-----\n";
    const std::string footer = "-----END " + label + "-----\n";
    return pem_from([&](unsigned char *buffer, size_t size, size_t *length) {
        return mbedtls_pem_write_buffer(header.c_str(), footer.c_str(), der, der_size, buffer, size,
                                        length);
    });
}

} // namespace app
