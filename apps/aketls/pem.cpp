#include "aketls/pem.h"

#include "common/error.h"
#include "common/text.h"

#include <fmt/core.h>
#include <mbedtls/asn1.h>
#include <mbedtls/base64.h>

#include <algorithm>

namespace app
{
namespace
{

constexpr std::string_view dashes = "-----";
constexpr std::string_view begin_mark = "-----BEGIN ";
constexpr std::string_view end_mark = "-----END ";
constexpr size_t npos = std::string_view::npos;
constexpr size_t max_label = 64;
constexpr int sequence_tag = MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE;

// Whether the signed part at `next` is a CRL's. A certificate's has its dates one level deeper.
bool has_bare_date(unsigned char *next, const unsigned char *end)
{
    size_t length = 0;
    if (mbedtls_asn1_get_tag(&next, end, &length, sequence_tag) != 0) {
        return false;
    }
    for (end = next + length; next < end; next += length) {
        const int tag = *next++;
        if (tag == MBEDTLS_ASN1_UTC_TIME || tag == MBEDTLS_ASN1_GENERALIZED_TIME) {
            return true;
        }
        if (mbedtls_asn1_get_len(&next, end, &length) != 0) {
            break;
        }
    }
    return false;
}

// The label for a file that is exactly one DER sequence, or else null. A key starts with its
// version number, and a certificate or a CRL with another sequence.
const char *der_label(const SecretBytes &content)
{
    auto *next = const_cast<unsigned char *>(content.data()); // Mbed TLS only reads
    const unsigned char *end = next + content.size();
    size_t length = 0;
    if (mbedtls_asn1_get_tag(&next, end, &length, sequence_tag) != 0 || length == 0 ||
        next + length != end) {
        return nullptr;
    }
    if (*next == MBEDTLS_ASN1_INTEGER) {
        return "PRIVATE KEY";
    }
    return has_bare_date(next, end) ? "X509 CRL" : "CERTIFICATE";
}

SecretBytes decode_base64(const std::string &where, std::string_view body)
{
    // No base64 digit is a space or below, so the branch reveals only the layout of the lines.
    SecretBytes digits;
    std::copy_if(body.begin(), body.end(), std::back_inserter(digits),
                 [](unsigned char c) { return c > ' '; });
    SecretBytes der(digits.size());
    size_t length = 0;
    if (mbedtls_base64_decode(der.data(), der.size(), &length, digits.data(), digits.size()) != 0 ||
        length == 0) {
        throw Error(where + ": damaged base64; copy the file again");
    }
    der.resize(length);
    return der;
}

// Reads the entry that `text` starts with, and moves `text` past it.
PemEntry take_entry(std::string_view &text, std::string where)
{
    text.remove_prefix(begin_mark.size());
    const size_t label_size = text.find(dashes);
    if (label_size > max_label) {
        throw Error(where + ": damaged BEGIN line; copy the file again");
    }
    std::string label(text.substr(0, label_size));
    text.remove_prefix(label_size + dashes.size());

    const std::string end_line = std::string(end_mark) + label + std::string(dashes);
    const std::string_view body = text.substr(0, text.find(dashes));
    if (text.substr(body.size(), end_line.size()) != end_line) {
        throw Error(where + ": cut short before " + escape(end_line) + "; copy the file again");
    }
    if (label == "ENCRYPTED PRIVATE KEY" || body.find("Proc-Type:") != npos) {
        throw Error(where + ": the key is encrypted, which is not supported");
    }
    text.remove_prefix(body.size() + end_line.size());
    SecretBytes der = decode_base64(where, body);
    return {std::move(where), std::move(label), std::move(der)};
}

const char *why_no_entry(std::string_view text)
{
    if (text.empty()) {
        return "the file is empty";
    }
    if (text.substr(0, 2) == "\xff\xfe" || text.substr(0, 2) == "\xfe\xff") {
        return "the file is UTF-16; save it as UTF-8";
    }
    return "no key or certificate, as PEM or as DER";
}

} // namespace

std::vector<PemEntry> split_pem(const std::string &path, const SecretBytes &content)
{
    if (const char *label = der_label(content)) {
        return {{path, label, content}};
    }
    std::string_view text(reinterpret_cast<const char *>(content.data()), content.size());
    const bool several = text.find(end_mark) != text.rfind(end_mark) ||
                         text.find(begin_mark) != text.rfind(begin_mark);

    std::vector<PemEntry> entries;
    for (;;) {
        std::string where = several ? fmt::format("{}, entry {}", path, entries.size() + 1) : path;
        const size_t begin = text.find(begin_mark);
        if (text.substr(0, begin).find(end_mark) != npos) {
            throw Error(where + ": the BEGIN line is missing; copy the file again");
        }
        if (begin == npos) {
            break;
        }
        text.remove_prefix(begin);
        entries.push_back(take_entry(text, std::move(where)));
    }
    if (entries.empty()) {
        throw Error(path + ": " + why_no_entry(text));
    }
    return entries;
}

} // namespace app
