// The one way in for keys and certificates. Each Error names the file, the cause and the remedy.
#pragma once

#include "common/identity.h"

namespace app
{

// Every key, certificate and CRL in a file, of any algorithm.
struct Contents {
    std::vector<Key> keys;
    Certificates chain;
    std::vector<const mbedtls_x509_crt *> certificates; // the links of `chain`
    std::vector<Crl> crls;
};
Contents load_contents(const std::string &path);

// An AKE15 key that other users cannot read, with its own, currently valid certificate. The two
// may share a file. Warns on stderr if the certificate expires soon.
Identity load_identity(const std::string &key_path, const std::string &certificate_path);

// Pinned certificates and CAs, from files, bundles and folders. Each path yields at least one.
Certificates load_trust(const std::vector<std::string> &paths);

} // namespace app
