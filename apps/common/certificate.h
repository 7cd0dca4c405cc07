// What a certificate says. Its text is the peer's own: escape it before it is shown.
#pragma once

#include <mbedtls/x509_crt.h>

#include <string>
#include <vector>

namespace app
{

// The DNS and IP subject alternative names.
std::vector<std::string> names_of(const mbedtls_x509_crt &certificate);

// The first of those, or failing that the subject.
std::string name_of(const mbedtls_x509_crt &certificate);

// Whether `name` is one of those. Case and the spelling of an address do not matter; a wildcard
// matches only itself.
bool has_name(const mbedtls_x509_crt &certificate, const std::string &name);

// The SHA-256 of the DER, in hexadecimal.
std::string fingerprint_of(const mbedtls_x509_crt &certificate);

std::string to_string(const mbedtls_x509_name &name);

// As in 2030-01-31T12:00:00Z.
std::string to_string(const mbedtls_x509_time &time);

} // namespace app
