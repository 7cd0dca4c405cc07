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

Key generate_key(const ake15_set *set, KeyKind kind)
{
    if (kind == KeyKind::hybrid && ake15_set_weakness(set) != nullptr) {
        throw UsageError(std::string(ake15_set_name(set)) +
                         " is weak and has no hybrid form; leave out --hybrid or --set");
    }
    const auto generate = kind == KeyKind::hybrid ? aketls_pk_generate_hybrid : aketls_pk_generate;
    Key key;
    check(generate(key.get(), ake15_set_name(set), system_random, nullptr),
          "cannot generate a key");
    return key;
}

} // namespace

Validity valid_for(long days)
{
    const int64_t now = std::time(nullptr);
    return {now - hour_seconds, now + days * day_seconds};
}

Identity generate_identity(const std::string &name, const std::string &set, long days, KeyKind kind,
                           const std::vector<std::string> &further_names)
{
    Identity identity{generate_key(set_named(set), kind), {}};
    std::vector<const char *> names = {name.c_str()};
    for (const std::string &further : further_names) {
        names.push_back(further.c_str());
    }

    const Validity validity = valid_for(days);
    SecretBytes pem;
    const auto certify = [&](const char *const *first, size_t count) {
        return write_text(pem, [&](unsigned char *buffer, size_t size, size_t *length) {
            return aketls_crt_write_unsigned_pem(identity.key.get(), first, count, validity.from,
                                                 validity.to, buffer, size, length);
        });
    };
    const int result = certify(names.data(), names.size());
    if (result == MBEDTLS_ERR_X509_INVALID_NAME) {
        for (const char *const &suspect : names) {
            if (certify(&suspect, 1) != 0) {
                throw UsageError(quote(suspect) +
                                 " is neither a DNS name nor an IP address; use letters, digits, "
                                 "hyphens and dots, and --out for the files' path");
            }
        }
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
