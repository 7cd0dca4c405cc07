#pragma once

#include "common/handles.h"

namespace app
{

// A private key, and its certificate followed by any intermediates.
struct Identity {
    Key key;
    Certificates chain;
};

constexpr long max_days = 36500;

// In seconds since 1970.
struct Validity {
    int64_t from, to;
};

// Starts an hour ago, so that a peer with a slow clock accepts it.
Validity valid_for(long days);

enum class KeyKind { plain, hybrid };

// A fresh key with its unsigned certificate. Throws UsageError for a bad name or an unfit set.
Identity generate_identity(const std::string &name, const std::string &set, long days,
                           KeyKind kind = KeyKind::plain,
                           const std::vector<std::string> &further_names = {});

// The text of a key file and of a certificate file, without a terminating NUL.
SecretBytes to_pem(const mbedtls_pk_context &key);
SecretBytes to_pem(const mbedtls_x509_crt &certificate);
SecretBytes to_pem(const std::string &label, const uint8_t *der, size_t der_size);

} // namespace app
