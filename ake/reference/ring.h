// Polynomials and their encodings, as docs/exchange.md defines them.
//
// This folder is an oracle for tests. It shares no code with the product, takes variable time and
// wipes nothing: never give it a real key. Bad input throws std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <NTL/ZZ.h>

namespace reference
{

using NTL::ZZ;
using Bytes = std::vector<uint8_t>;
using Small = std::vector<int64_t>; // the coefficients of a noise polynomial
using Values = std::vector<ZZ>;

// An element of Z[X]/(X^n + 1). Its arithmetic is exact: only Ring reduces modulo q.
struct Poly {
    Values coefficients; // constant term first
};

Poly lift(const Small &small);
Poly operator+(const Poly &u, const Poly &v);
Poly operator*(long k, const Poly &v);
Poly operator*(const Poly &u, const Poly &v);
// v(1/X)
Poly conjugate(const Poly &v);
ZZ squared_length(const Poly &v);

struct Ring {
    size_t n; // a power of two, at least 8
    ZZ q;     // a prime of any length, 1 mod 2n
    ZZ psi;   // a primitive 2n-th root of unity

    size_t packed_bytes() const;

    // cen(v)
    ZZ centre(const ZZ &v) const;
    Poly centre(const Poly &v) const;

    // The point at which NTT value i is taken.
    ZZ root(size_t i) const;
    // The NTT values, in [0, q).
    Values evaluate(const Poly &v) const;
    // The polynomial with these NTT values and centred coefficients.
    Poly interpolate(const Values &values) const;

    // Packs integers in [0, 2^b) as they are.
    Bytes pack_values(const Values &values) const;
    Bytes pack(const Poly &v) const { return pack_values(evaluate(v)); }
    // Empty for what a receiver refuses.
    std::optional<Poly> unpack(const Bytes &packed) const;

    // Both return bit strings.
    Bytes cha(const Poly &v) const;
    Bytes mod2(const Poly &v, const Bytes &w) const;
};

} // namespace reference
