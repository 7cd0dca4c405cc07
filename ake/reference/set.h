// Parameter sets. A test may make up its own.
#pragma once

#include <string>

#include "reference/ring.h"

namespace reference
{

struct Set {
    std::string name;
    Ring ring;
    // Ephemeral secrets are D[k] with 1/k² = mu/2^h.
    long mu;
    long h;
    ZZ log_m;           // L
    ZZ max_norm;        // B1
    ZZ max_correlation; // B2
};

inline Set ake2048()
{
    const Ring ring{2048, NTL::power2_ZZ(50) - 16383, ZZ(1080667890455)};
    return {"ake2048", ring, 37, 43, ZZ(262) << 35, ZZ(47274), ZZ(1230000000)};
}

} // namespace reference
