// The words that steer a trial to a chosen integer or height.
#pragma once

#include "methods/sampler.h"
#include "real.h"

// Makes gauss_source_below_vartime return `value` at the first try.
inline uint64_t word_choosing(uint64_t value, uint64_t bound)
{
    return static_cast<uint64_t>(((u128{value + 1} << 64) - 1) / bound);
}

// The first digits of the fraction u, in base 2^bits.
inline std::vector<uint64_t> digits_of(Real u, unsigned bits, size_t count)
{
    std::vector<uint64_t> digits(count);
    for (uint64_t &digit : digits) {
        u = u * Real::exp2(bits);
        digit = static_cast<uint64_t>(u.floor());
        u = u - Real::from_integer(digit);
    }
    return digits;
}

// A distance from the curve, as a power of two, and the words that a height then takes. Doubles
// decide the first, MPFR the second on the same 64 bits, and the third on 192 bits.
constexpr std::pair<int, size_t> height_stages[] = {{-20, 1}, {-60, 1}, {-186, 3}};
