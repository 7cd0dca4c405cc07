#pragma once

#include "lab/contender.h"

namespace app
{

// The system's OpenSSL: TLS 1.3 with X25519, and a pinned P-256 key on each side.
std::unique_ptr<Contender> make_openssl_contender();

} // namespace app
