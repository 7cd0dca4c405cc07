#pragma once

#include "lab/contender.h"

namespace app
{

enum class CertificateForm {
    pinned, // each side holds the other's certificate, so only hashes travel
    sent,   // both travel whole, and each is then compared with a pin
};

// The sessions of `aketls client` and `aketls server`, with fresh identities of the given set.
// These protect nothing, so the set may be weak.
std::unique_ptr<Contender> make_aketls_contender(const std::string &set, CertificateForm form);

} // namespace app
