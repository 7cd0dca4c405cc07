#pragma once

#include "lab/contender.h"

namespace app
{

struct OpensslSetup {
    // Paths of PEM files, by Side. Without them, each side gets a fresh self-signed P-256 key.
    std::array<std::string, 2> keys, certificates;
    Auth auth = Auth::pinned; // or ca, or server_only
    std::string ca;
    std::string suite = "TLS_AES_128_GCM_SHA256"; // as OpenSSL names it; it implies the version
    std::string group = "X25519";                 // or modp2048, for DHE with RSA-2048
};

std::unique_ptr<Contender> make_openssl_contender(const OpensslSetup &setup);

} // namespace app
