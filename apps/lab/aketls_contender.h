#pragma once

#include "common/identity.h"
#include "lab/contender.h"

namespace app
{

enum class CertificateForm {
    pinned, // each side holds the other's certificate, so only hashes travel
    sent,   // both travel whole, and each is then compared with a pin
};

struct Scenario {
    std::string set; // The identities protect nothing, so it may be weak.
    CertificateForm form = CertificateForm::pinned;
    KeyKind kind = KeyKind::plain;
    long pinned_clients = 1; // on the server; the client that connects is the last
};

// The sessions of `aketls client` and `aketls server`, with fresh identities.
std::unique_ptr<Contender> make_aketls_contender(const Scenario &scenario);

} // namespace app
