// The protocol's real-valued constants, computed with MPFR.
#pragma once

#include "reference/ring.h"

namespace reference
{

// H1's T[1], T[2], ..., up to the last that is not zero, for challenges from D[k].
const std::vector<uint32_t> &challenge_table(long k);

// floor(2^128·2^(-2^(m-h))), which the accept test's coin m must be below.
ZZ coin_threshold(long m, long h);

} // namespace reference
