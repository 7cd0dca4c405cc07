#include "oracle.h"

#include <memory>
#include <stdexcept>

#include <NTL/ZZ_pX.h>
#include <openssl/evp.h>

namespace oracle
{
namespace
{

void require(bool ok)
{
    if (!ok) {
        throw std::runtime_error("OpenSSL failed");
    }
}

Poly decode(const Bytes &bytes)
{
    Poly poly(n);
    for (int i = 0; i < 4 * n; i++) {
        poly[i / 4] = poly[i / 4] * 256 + bytes.at(i);
    }
    return poly;
}

Poly public_a()
{
    return decode(expand("aketls BCNS15 a", 4 * n));
}

NTL::ZZ_pX to_ntl(const Poly &poly)
{
    NTL::ZZ_pX result;
    for (int i = 0; i < n; i++) {
        NTL::SetCoeff(result, i, poly.at(i));
    }
    return result;
}

Poly mul_add(const Poly &x, const Poly &s, const Poly &e)
{
    const NTL::ZZ_pPush modulus(NTL::conv<NTL::ZZ>(q));
    const NTL::ZZ_pX full = to_ntl(x) * to_ntl(s) + to_ntl(e);
    Poly result(n);
    for (int i = 0; i < n; i++) {
        result[i] = NTL::conv<long>(NTL::rep(NTL::coeff(full, i) - NTL::coeff(full, n + i)));
    }
    return result;
}

int bit(const Bytes &bytes, int i)
{
    return bytes.at(i / 8) >> i % 8 & 1;
}

void set_bit(Bytes &bytes, int i, bool value)
{
    bytes.at(i / 8) |= value << i % 8;
}

// Whether x is in [from·q/4, to·q/4).
bool within(int64_t x, int from, int to)
{
    return from * q <= 4 * x && 4 * x < to * q;
}

} // namespace

Bytes sha256(const Bytes &data)
{
    Bytes digest(32);
    require(EVP_Digest(data.data(), data.size(), digest.data(), nullptr, EVP_sha256(), nullptr));
    return digest;
}

Bytes expand(const std::string &label, size_t len)
{
    const Bytes key = sha256({label.begin(), label.end()}), iv(16);
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(
        EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    Bytes out(len);
    int size = static_cast<int>(len);
    require(EVP_EncryptInit(cipher.get(), EVP_chacha20(), key.data(), iv.data()) &&
            EVP_EncryptUpdate(cipher.get(), out.data(), &size, out.data(), size));
    return out;
}

Bytes encode(const Poly &poly)
{
    Bytes bytes;
    for (int64_t value : poly) {
        for (int shift : {24, 16, 8, 0}) {
            bytes.push_back(value >> shift);
        }
    }
    return bytes;
}

Rounded round(const Poly &v, const Bytes &coins)
{
    Rounded out = {Bytes(n / 8), Bytes(n / 8)};
    for (int i = 0; i < n; i++) {
        const int t = bit(coins, 2 * i) - bit(coins, 2 * i + 1);
        const int64_t doubled = (2 * v.at(i) - t + 2 * q) % (2 * q);
        set_bit(out.key, i, within(doubled, 2, 6));
        set_bit(out.hint, i, 2 * doubled / q % 2 == 1);
    }
    return out;
}

Bytes rec(const Poly &w, const Bytes &hint)
{
    Bytes key(n / 8);
    for (int i = 0; i < n; i++) {
        set_bit(key, i, bit(hint, i) ? within(2 * w.at(i), 1, 5) : within(2 * w.at(i), 3, 7));
    }
    return key;
}

Bytes initiate(const Poly &s, const Poly &e)
{
    return encode(mul_add(public_a(), s, e));
}

Response respond(const Bytes &offer, const Poly &s, const Poly &e1, const Poly &e2,
                 const Bytes &coins)
{
    const Rounded rounded = round(mul_add(decode(offer), s, e2), coins);
    Bytes reply = initiate(s, e1);
    reply.insert(reply.end(), rounded.hint.begin(), rounded.hint.end());
    return {rounded.key, reply};
}

Bytes finish(const Bytes &reply, const Poly &s)
{
    return rec(mul_add(decode(reply), s, Poly(n)), {reply.end() - n / 8, reply.end()});
}

} // namespace oracle
