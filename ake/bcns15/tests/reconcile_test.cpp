// Rounding and rec around every multiple of q/8, which is where an answer can change.
#include "bcns15/reconcile.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "oracle.h"

namespace
{

using oracle::Bytes, oracle::n, oracle::Poly, oracle::q;

// n consecutive values, centred on eighths·q/8 + shift.
Poly around(int eighths, int64_t shift)
{
    Poly poly(n);
    for (int i = 0; i < n; i++) {
        poly[i] = (eighths * q / 8 + shift + i - n / 2 + q) % q;
    }
    return poly;
}

bcns15_poly words(const Poly &poly)
{
    bcns15_poly result;
    std::copy(poly.begin(), poly.end(), result.at);
    return result;
}

oracle::Rounded rounded(const Poly &v, const Bytes &coins)
{
    oracle::Rounded out = {Bytes(BCNS15_KEY_BYTES), Bytes(BCNS15_HINT_BYTES)};
    const bcns15_poly poly = words(v);
    bcns15_round(out.key.data(), out.hint.data(), &poly, coins.data());
    return out;
}

Bytes reconciled(const Poly &w, const Bytes &hint)
{
    Bytes key(BCNS15_KEY_BYTES);
    const bcns15_poly poly = words(w);
    bcns15_reconcile(key.data(), &poly, hint.data());
    return key;
}

TEST(Reconcile, EveryBoundaryInEveryBitPositionMatchesTheOracle)
{
    for (int eighths = 0; eighths < 8; eighths++) {
        for (int shift = 0; shift < 8; shift++) {
            const Poly poly = around(eighths, shift);
            for (uint8_t fill : {0x00, 0x55, 0xaa, 0xff, 0x1b, 0xe4}) {
                const Bytes coins(BCNS15_COIN_BYTES, fill), hint(BCNS15_HINT_BYTES, fill);
                ASSERT_EQ(rounded(poly, coins).key, oracle::round(poly, coins).key);
                ASSERT_EQ(rounded(poly, coins).hint, oracle::round(poly, coins).hint);
                ASSERT_EQ(reconciled(poly, hint), oracle::rec(poly, hint));
            }
        }
    }
}

TEST(Reconcile, ToleratesAnErrorJustBelowAnEighthOfQAndNoMore)
{
    for (int eighths = 0; eighths < 8; eighths += 2) {
        for (uint8_t fill : {0x00, 0x55, 0xaa}) {
            const auto sent = rounded(around(eighths, 0), Bytes(BCNS15_COIN_BYTES, fill));
            for (int sign : {-1, 1}) {
                EXPECT_EQ(reconciled(around(eighths, sign * (q / 8 - 1)), sent.hint), sent.key);
                EXPECT_NE(reconciled(around(eighths, sign * (q / 8 + 3)), sent.hint), sent.key);
            }
        }
    }
}

} // namespace
