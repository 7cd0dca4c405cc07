// BCNS15 from docs/bcns15.md, with NTL and OpenSSL. It shares no code with the product.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace oracle
{

using Bytes = std::vector<uint8_t>;
using Poly = std::vector<int64_t>;

constexpr int n = 1024;
constexpr int64_t q = 4294967295;

Bytes sha256(const Bytes &data);
// ChaCha20 with a zero nonce, under the SHA-256 of `label`.
Bytes expand(const std::string &label, size_t len);
Bytes encode(const Poly &poly);

struct Rounded {
    Bytes key, hint;
};
Rounded round(const Poly &v, const Bytes &coins);
Bytes rec(const Poly &w, const Bytes &hint);

struct Response {
    Bytes key, reply;
};
Bytes initiate(const Poly &s, const Poly &e);
Response respond(const Bytes &offer, const Poly &s, const Poly &e1, const Poly &e2,
                 const Bytes &coins);
Bytes finish(const Bytes &reply, const Poly &s);

} // namespace oracle
