#include "aketls/loader.h"

#include "aketls/files.h"
#include "aketls/pem.h"
#include "common/certificate.h"
#include "common/error.h"
#include "common/parameter_set.h"
#include "common/random.h"
#include "common/text.h"

#include <aketls/tls.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <utility>

namespace app
{
namespace
{

namespace fs = std::filesystem;

constexpr size_t max_identity_bytes = size_t{1} << 20;
constexpr size_t max_bundle_bytes = size_t{256} << 20;
constexpr time_t expiry_warning_seconds = 14 * 24 * 3600;
constexpr const char *make_new = "make a new identity with aketls keygen";

bool is_certificate(const PemEntry &entry)
{
    return entry.label == "CERTIFICATE";
}

bool is_crl(const PemEntry &entry)
{
    return entry.label == "X509 CRL";
}

bool is_key(const PemEntry &entry)
{
    return entry.label == "PRIVATE KEY" || entry.label == "RSA PRIVATE KEY" ||
           entry.label == "EC PRIVATE KEY";
}

std::vector<PemEntry> entries_of(const std::string &path, const FileContent &file)
{
    std::vector<PemEntry> entries = split_pem(path, file.bytes);
    for (const PemEntry &entry : entries) {
        // OpenSSL writes these parameters ahead of an EC key.
        if (!is_certificate(entry) && !is_key(entry) && !is_crl(entry) &&
            entry.label != "EC PARAMETERS") {
            throw Error(entry.where + ": " + quote(entry.label) +
                        " is neither a private key nor a certificate, nor a CRL");
        }
    }
    return entries;
}

void check_parsed(int code, const PemEntry &entry, const char *kind)
{
    constexpr int module_bits = 0x7f80; // the rest is detail from a lower module
    const int cause = -(-code & module_bits);
    if (cause == MBEDTLS_ERR_PK_UNKNOWN_AKE15_SET) {
        throw Error(fmt::format("{}: the {} is of an unknown parameter set; use a newer aketls{}",
                                entry.where, kind, note_on_omitted_sets()));
    }
    if (cause == MBEDTLS_ERR_PK_UNKNOWN_PK_ALG || cause == MBEDTLS_ERR_X509_UNKNOWN_SIG_ALG) {
        throw Error(fmt::format("{}: the {} uses an unsupported algorithm; {}", entry.where, kind,
                                make_new));
    }
    if (code != 0) {
        throw Error(fmt::format("{}: the {} is damaged ({}); copy the file again", entry.where,
                                kind, describe_code(code)));
    }
}

Key parse_key(const PemEntry &entry)
{
    // Given DER, Mbed TLS tries every format in turn and loses the reason for a failure.
    SecretBytes pem = to_pem(entry.label, entry.der.data(), entry.der.size());
    pem.push_back('\0');
    const Random random;
    Key key;
    check_parsed(mbedtls_pk_parse_key(key.get(), pem.data(), pem.size(), nullptr, 0,
                                      Random::generate, random.context()),
                 entry, "key");
    return key;
}

Crl parse_crl(const PemEntry &entry)
{
    Crl crl;
    check_parsed(mbedtls_x509_crl_parse_der(crl.get(), entry.der.data(), entry.der.size()), entry,
                 "CRL");
    return crl;
}

// Extends a chain. It remembers the last link, so that a long bundle loads in linear time.
class ChainBuilder
{
public:
    explicit ChainBuilder(const Certificates &chain) : last_(chain.get()) {}

    const mbedtls_x509_crt &add(const PemEntry &entry)
    {
        check_parsed(mbedtls_x509_crt_parse_der(last_, entry.der.data(), entry.der.size()), entry,
                     "certificate");
        last_ = last_->next != nullptr ? last_->next : last_;
        if (last_->raw.len != entry.der.size()) {
            throw Error(entry.where + ": stray bytes follow the certificate; copy the file again");
        }
        return *last_;
    }

private:
    mbedtls_x509_crt *last_;
};

void require_ake15(const mbedtls_pk_context &key, const std::string &where)
{
    if (aketls_pk_get_set_name(&key) == nullptr) {
        throw Error(fmt::format("{}: the key's algorithm is {}, not AKE15; {}", where,
                                mbedtls_pk_get_name(&key), make_new));
    }
}

Key load_key(const std::string &path)
{
    const FileContent file = read_file(path, max_identity_bytes);
    const std::vector<PemEntry> entries = entries_of(path, file);
    const auto count = std::count_if(entries.begin(), entries.end(), is_key);
    if (count != 1) {
        throw Error(fmt::format("{}: holds {} private key; --key takes the .key file of aketls "
                                "keygen",
                                path, count == 0 ? "no" : "more than one"));
    }
    Key key = parse_key(*std::find_if(entries.begin(), entries.end(), is_key));
    require_ake15(*key, path);
    if (file.open_to_others) {
        throw Error(
            fmt::format("{0}: readable or writable by other users; run chmod 600 {0}", path));
    }
    return key;
}

// Calls `add` for each certificate in a file.
template <typename Add>
void for_each_certificate(const std::string &path, size_t max_bytes, Add add)
{
    const std::vector<PemEntry> entries = entries_of(path, read_file(path, max_bytes));
    if (std::none_of(entries.begin(), entries.end(), is_certificate)) {
        throw Error(path + ": holds no certificate; give the .crt file of aketls keygen");
    }
    for (const PemEntry &entry : entries) {
        if (is_certificate(entry)) {
            add(entry);
        }
    }
}

time_t to_seconds(const mbedtls_x509_time &time)
{
    tm parts{};
    parts.tm_year = time.year - 1900;
    parts.tm_mon = time.mon - 1;
    parts.tm_mday = time.day;
    parts.tm_hour = time.hour;
    parts.tm_min = time.min;
    parts.tm_sec = time.sec;
    return timegm(&parts);
}

void require_current(const mbedtls_x509_crt &certificate, const std::string &where)
{
    const time_t now = std::time(nullptr);
    if (now < to_seconds(certificate.valid_from)) {
        throw Error(fmt::format("{}: not valid until {}; check this machine's clock", where,
                                to_string(certificate.valid_from)));
    }
    const std::string expiry = to_string(certificate.valid_to);
    if (now > to_seconds(certificate.valid_to)) {
        throw Error(fmt::format("{}: expired on {}; {}", where, expiry, make_new));
    }
    if (now + expiry_warning_seconds > to_seconds(certificate.valid_to)) {
        log_line(fmt::format("aketls: warning: {}: expires on {}; {}", where, expiry, make_new));
    }
}

std::vector<std::string> certificate_files_in(const std::string &folder)
{
    std::vector<std::string> files;
    std::error_code error;
    for (const fs::path &path : fs::directory_iterator(folder, error)) {
        const fs::path suffix = path.extension();
        if (path.filename().native().front() == '.' || suffix == ".key") {
            continue;
        }
        if (suffix == ".crt" || suffix == ".pem" || suffix == ".cer" || suffix == ".der") {
            files.push_back(path);
        } else {
            log_line("aketls: warning: " + escape(path.native()) +
                     ": ignored; its name does not end in .crt, .pem, .cer or .der");
        }
    }
    if (files.empty()) {
        throw Error(folder + ": " +
                    (error ? error.message() : "holds no certificate; add the peers' .crt files"));
    }
    std::sort(files.begin(), files.end());
    return files;
}

} // namespace

Contents load_contents(const std::string &path)
{
    Contents contents;
    ChainBuilder chain(contents.chain);
    for (const PemEntry &entry : entries_of(path, read_file(path, max_bundle_bytes))) {
        if (is_key(entry)) {
            contents.keys.push_back(parse_key(entry));
        } else if (is_certificate(entry)) {
            contents.certificates.push_back(&chain.add(entry));
        } else if (is_crl(entry)) {
            contents.crls.push_back(parse_crl(entry));
        }
    }
    return contents;
}

Identity load_identity(const std::string &key_path, const std::string &certificate_path)
{
    Identity identity{load_key(key_path), {}};
    ChainBuilder chain(identity.chain);
    for_each_certificate(certificate_path, max_identity_bytes, [&](const PemEntry &entry) {
        require_current(chain.add(entry), entry.where);
    });
    require_ake15(identity.chain->pk, certificate_path);

    const Random random;
    if (mbedtls_pk_check_pair(&identity.chain->pk, identity.key.get(), Random::generate,
                              random.context()) != 0) {
        throw Error(fmt::format("{} does not match {}; give the key and the certificate that one "
                                "run of aketls keygen wrote",
                                key_path, certificate_path));
    }
    return identity;
}

Certificates load_trust(const std::vector<std::string> &paths)
{
    Certificates trusted;
    ChainBuilder chain(trusted);
    const auto add = [&chain](const PemEntry &entry) {
        const mbedtls_x509_crt &certificate = chain.add(entry);
        if (mbedtls_x509_crt_get_ca_istrue(&certificate) != 1) {
            require_ake15(certificate.pk, entry.where);
        }
    };
    for (const std::string &path : paths) {
        std::error_code reported_on_reading;
        if (!fs::is_directory(path, reported_on_reading)) {
            for_each_certificate(path, max_bundle_bytes, add);
            continue;
        }
        // Peers supply these files, and could hide another identity or a CA behind their own.
        for (const std::string &file : certificate_files_in(path)) {
            bool is_first = true;
            for_each_certificate(file, max_bundle_bytes, [&](const PemEntry &entry) {
                if (!std::exchange(is_first, false)) {
                    throw Error(fmt::format("{}: a file in a trusted folder may hold only one "
                                            "certificate; to trust all of these, give --trust {}",
                                            entry.where, file));
                }
                add(entry);
            });
        }
    }
    return trusted;
}

} // namespace app
