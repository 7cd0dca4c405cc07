#include "reference/ring.h"

#include <stdexcept>

#include <NTL/ZZX.h>

namespace reference
{
namespace
{

NTL::ZZX to_ntl(const Values &coefficients)
{
    NTL::ZZX out;
    for (size_t i = coefficients.size(); i-- > 0;) {
        SetCoeff(out, static_cast<long>(i), coefficients[i]);
    }
    return out;
}

// u·v modulo X^n - wrap, over the integers.
Values convolve(const Values &u, const Values &v, long wrap)
{
    if (u.size() != v.size()) {
        throw std::invalid_argument("the polynomials belong to different rings");
    }
    const NTL::ZZX product = to_ntl(u) * to_ntl(v);
    const auto n = static_cast<long>(u.size());
    Values out(u.size());
    for (long i = 0; i < n; i++) {
        out[i] = coeff(product, i);
        MulAddTo(out[i], coeff(product, i + n), wrap);
    }
    return out;
}

size_t reverse_bits(size_t i, size_t n)
{
    size_t reversed = 0;
    for (size_t rest = n; rest > 1; rest /= 2, i /= 2) {
        reversed = 2 * reversed + i % 2;
    }
    return reversed;
}

// The powers of a 2n-th root of unity.
class Powers
{
public:
    Powers(const ZZ &root, const Ring &ring) : table_(2 * ring.n, ZZ(1))
    {
        for (size_t e = 1; e < table_.size(); e++) {
            MulMod(table_[e], table_[e - 1], root, ring.q);
        }
    }
    const ZZ &operator()(size_t e) const { return table_[e % table_.size()]; }
    const ZZ &inverse(size_t e) const { return (*this)(table_.size() - e % table_.size()); }

private:
    Values table_;
};

// For each k, the sum over j of u[j]·root^(2jk), not reduced. This is Bluestein's method, which has
// no butterflies: 2jk = j² + k² - (k-j)², and root^(m²) has period n in m, so the sums are one
// cyclic convolution.
Values fourier(Values u, const Powers &power, const ZZ &q)
{
    Values chirp(u.size());
    for (size_t j = 0; j < u.size(); j++) {
        u[j] *= power(j * j);
        u[j] %= q;
        chirp[j] = power.inverse(j * j);
    }
    Values sums = convolve(u, chirp, 1);
    for (size_t k = 0; k < sums.size(); k++) {
        sums[k] *= power(k * k);
    }
    return sums;
}

template <typename Predicate> Bytes bit_string(size_t n, Predicate bit)
{
    Bytes out(n / 8);
    for (size_t i = 0; i < n; i++) {
        out[i / 8] |= bit(i) ? 1 << (i % 8) : 0;
    }
    return out;
}

} // namespace

Poly lift(const Small &small)
{
    return {Values(small.begin(), small.end())};
}

Poly operator+(const Poly &u, const Poly &v)
{
    Poly sum = u;
    for (size_t i = 0; i < v.coefficients.size(); i++) {
        sum.coefficients.at(i) += v.coefficients[i];
    }
    return sum;
}

Poly operator*(long k, const Poly &v)
{
    Poly multiple = v;
    for (ZZ &coefficient : multiple.coefficients) {
        coefficient *= k;
    }
    return multiple;
}

Poly operator*(const Poly &u, const Poly &v)
{
    return {convolve(u.coefficients, v.coefficients, -1)};
}

Poly conjugate(const Poly &v)
{
    // X^-i = -X^(n-i)
    const size_t n = v.coefficients.size();
    Poly out = v;
    for (size_t i = 1; i < n; i++) {
        out.coefficients[n - i] = -v.coefficients[i];
    }
    return out;
}

ZZ squared_length(const Poly &v)
{
    ZZ sum;
    for (const ZZ &coefficient : v.coefficients) {
        MulAddTo(sum, coefficient, coefficient);
    }
    return sum;
}

size_t Ring::packed_bytes() const
{
    return n * NumBits(q) / 8;
}

ZZ Ring::centre(const ZZ &v) const
{
    const ZZ residue = v % q; // NTL's remainder has the sign of the divisor
    return 2 * residue > q ? residue - q : residue;
}

Poly Ring::centre(const Poly &v) const
{
    Poly out = v;
    for (ZZ &coefficient : out.coefficients) {
        coefficient = centre(coefficient);
    }
    return out;
}

ZZ Ring::root(size_t i) const
{
    return PowerMod(psi, static_cast<long>(2 * reverse_bits(i, n) + 1), q);
}

Values Ring::evaluate(const Poly &v) const
{
    // v(psi^(2k+1)) is the sum over j of (v[j]·psi^j)·psi^(2jk).
    const Powers power(psi, *this);
    Values values(n);
    for (size_t j = 0; j < n; j++) {
        mul(values[j], v.coefficients.at(j), power(j));
    }
    const Values sums = fourier(values, power, q);
    for (size_t i = 0; i < n; i++) {
        rem(values[i], sums[reverse_bits(i, n)], q);
    }
    return values;
}

Poly Ring::interpolate(const Values &values) const
{
    // n·v[j] is psi^-j times the sum over k of v(psi^(2k+1))·psi^(-2jk).
    const Powers power(InvMod(psi, q), *this);
    Values in_order(n);
    for (size_t i = 0; i < n; i++) {
        in_order[reverse_bits(i, n)] = values.at(i);
    }
    Poly v{fourier(in_order, power, q)};
    const ZZ n_inverse = InvMod(ZZ(static_cast<long>(n)), q);
    for (size_t j = 0; j < n; j++) {
        v.coefficients[j] *= power(j);
        v.coefficients[j] *= n_inverse;
    }
    return centre(v);
}

Bytes Ring::pack_values(const Values &values) const
{
    // Eight values fill b bytes.
    const long b = NumBits(q);
    Bytes packed(packed_bytes());
    for (size_t first = 0; first < n; first += 8) {
        ZZ group;
        for (size_t i = first + 8; i-- > first;) {
            group <<= b;
            group += values.at(i);
        }
        BytesFromZZ(&packed[first / 8 * b], group, b);
    }
    return packed;
}

std::optional<Poly> Ring::unpack(const Bytes &packed) const
{
    if (packed.size() != packed_bytes() || packed == Bytes(packed.size())) {
        return std::nullopt;
    }
    const long b = NumBits(q);
    Values values(n);
    ZZ group;
    for (size_t i = 0; i < n; i++) {
        if (i % 8 == 0) {
            ZZFromBytes(group, &packed[i / 8 * b], b);
        }
        trunc(values[i], group, b);
        group >>= b;
        if (values[i] >= q) {
            return std::nullopt;
        }
    }
    return interpolate(values);
}

Bytes Ring::cha(const Poly &v) const
{
    return bit_string(n, [&](size_t i) { return 4 * abs(centre(v.coefficients.at(i))) > q - 1; });
}

Bytes Ring::mod2(const Poly &v, const Bytes &w) const
{
    return bit_string(n, [&](size_t i) {
        const long w_i = (w.at(i / 8) >> (i % 8)) & 1;
        return IsOdd(centre(v.coefficients.at(i) + w_i * (q - 1) / 2));
    });
}

} // namespace reference
