#include "common/certificate.h"

#include <aketls/tls.h>
#include <fmt/core.h>

#include <arpa/inet.h>

#include <algorithm>
#include <array>

namespace app
{
namespace
{

std::string address_text(int family, const void *address)
{
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(family, address, text.data(), text.size());
    return text.data();
}

std::string canonical(std::string name)
{
    in6_addr address{};
    // A NUL would hide the rest of the name from inet_pton.
    if (name.find('\0') == std::string::npos && inet_pton(AF_INET6, name.c_str(), &address) == 1) {
        return address_text(AF_INET6, &address);
    }
    for (char &c : name) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return name;
}

} // namespace

std::vector<std::string> names_of(const mbedtls_x509_crt &certificate)
{
    std::vector<std::string> names;
    for (const auto *entry = &certificate.subject_alt_names; entry != nullptr;
         entry = entry->next) {
        const mbedtls_x509_buf &name = entry->buf;
        const int kind = name.tag & MBEDTLS_ASN1_TAG_VALUE_MASK;
        if (kind == MBEDTLS_X509_SAN_DNS_NAME) {
            names.emplace_back(name.p, name.p + name.len);
        } else if (kind == MBEDTLS_X509_SAN_IP_ADDRESS && name.len == sizeof(in_addr)) {
            names.push_back(address_text(AF_INET, name.p));
        } else if (kind == MBEDTLS_X509_SAN_IP_ADDRESS && name.len == sizeof(in6_addr)) {
            names.push_back(address_text(AF_INET6, name.p));
        }
    }
    return names;
}

std::string name_of(const mbedtls_x509_crt &certificate)
{
    const std::vector<std::string> names = names_of(certificate);
    return names.empty() ? to_string(certificate.subject) : names.front();
}

bool has_name(const mbedtls_x509_crt &certificate, const std::string &name)
{
    const std::vector<std::string> names = names_of(certificate);
    return std::any_of(names.begin(), names.end(), [wanted = canonical(name)](const auto &own) {
        return canonical(own) == wanted;
    });
}

std::string fingerprint_of(const mbedtls_x509_crt &certificate)
{
    std::array<unsigned char, AKETLS_FINGERPRINT_SIZE> digest{};
    aketls_crt_get_fingerprint(&certificate, digest.data());
    std::string hex;
    for (const unsigned char byte : digest) {
        hex += fmt::format("{:02x}", byte);
    }
    return hex;
}

std::string to_string(const mbedtls_x509_name &name)
{
    std::array<char, 1024> text{};
    return mbedtls_x509_dn_gets(text.data(), text.size(), &name) < 0 ? "(too long)" : text.data();
}

std::string to_string(const mbedtls_x509_time &time)
{
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", time.year, time.mon, time.day,
                       time.hour, time.min, time.sec);
}

} // namespace app
