// Parameter sets. A test may make up its own.
#pragma once

#include <string>

#include "reference/ring.h"

namespace reference
{

enum class Variant { a, b };

struct Set {
    std::string name;
    Ring ring;
    Variant variant;
    size_t hash_bytes; // 32 for SHA-256, and 48 for SHA-384
    long challenge_k;  // challenges are D[challenge_k]
    // Ephemeral secrets are D[k] with 1/k² = mu/2^h.
    long mu;
    long h;
    // Variant B only.
    ZZ log_m;           // L
    ZZ max_norm;        // B1
    ZZ max_correlation; // B2

    // The standard-deviation parameters of static secrets, challenges and ephemeral secrets.
    static double alpha();
    double gamma() const;
    double beta() const;
};

Set ake2048();
Set ake4096();
// paper-1 to paper-6.
std::vector<Set> paper_sets();

} // namespace reference
