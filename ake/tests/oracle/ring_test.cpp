// Each ring kernel against the oracle, on every back end that the CPU has.

#include <gtest/gtest.h>

#include "product.h"

namespace reference
{
namespace
{

struct RingCase {
    std::string name;
    Ring ring;
    const ring_backend *backend;
};

void PrintTo(const RingCase &ring_case, std::ostream *out)
{
    *out << ring_case.name;
}

std::vector<RingCase> ring_cases()
{
    const Ring full = ake2048().ring;
    const Ring rings[] = {
        full,
        {1024, full.q, SqrMod(full.psi, full.q)},
        {4096, NTL::power2_ZZ(56) - 286719, ZZ(2516238336004)},
        {8, ZZ(17), ZZ(3)},
        {16, ZZ(97), ZZ(19)},
    };
    std::vector<RingCase> cases;
    for (const Ring &ring : rings) {
        for (const ring_backend *backend : product::backends_for(ring)) {
            const std::string kind = backend == &ake_ring_word ? "word_n" : "avx2_n";
            cases.push_back({kind + std::to_string(ring.n), ring, backend});
        }
    }
    return cases;
}

class RingKernel : public testing::TestWithParam<RingCase>
{
protected:
    // One polynomial, held by both sides.
    struct Operand {
        Poly expected;
        product::Ring::Poly actual;
    };

    const Ring &oracle = GetParam().ring;
    const size_t n = oracle.n;
    const ZZ &q = oracle.q;
    const ZZ half = (q - 1) / 2;
    // The largest coefficient that ring_ntt takes.
    const int64_t top = q > INT32_MAX ? INT32_MAX : NTL::to_long(q) - 1;
    const product::Ring ring{oracle, GetParam().backend};

    void SetUp() override { SetSeed(q); }

    template <typename Formula> auto tabulate(Formula formula) const
    {
        std::vector<decltype(formula(n))> out;
        out.reserve(n);
        for (size_t i = 0; i < n; i++) {
            out.push_back(formula(i));
        }
        return out;
    }

    Values random_values() const
    {
        return tabulate([&](size_t) { return RandomBnd(q); });
    }

    // Random picks from the ends of [0, q), and from both sides of each step of cen and Cha.
    Values edge_values() const
    {
        const ZZ quarter = half / 2;
        const Values edges = {ZZ(0),   ZZ(1),          q - 1,       half - 1,
                              half,    half + 1,       half + 2,    quarter - 1,
                              quarter, quarter + 1,    q - quarter, q - quarter - 1,
                              q - 2,   q - quarter + 1};
        return tabulate([&](size_t) { return edges[NTL::RandomBnd(long(edges.size()))]; });
    }

    Operand from_values(const Values &values) const
    {
        return {oracle.interpolate(values), ring.unpack(oracle.pack_values(values))};
    }

    Operand from_coefficients(const Poly &v) const { return {v, ring.unpack(oracle.pack(v))}; }
    Operand from_small(const Small &small) const { return {lift(small), ring.ntt(small)}; }

    Operand random_small(int64_t bound) const
    {
        return from_small(tabulate([&](size_t) { return NTL::RandomBnd(2 * bound + 1) - bound; }));
    }

    void expect_equal(const Operand &v) const
    {
        EXPECT_TRUE(ring.pack(v.actual) == oracle.pack(v.expected));
    }

    // Checks the inverse transform, and the three kernels that take its result.
    void expect_equal_coefficients(const Operand &v) const
    {
        const auto actual = ring.copy(v.actual);
        ring_inverse_ntt(actual.get(), ring.get());
        const Values reduced = tabulate([&](size_t i) { return v.expected.coefficients[i] % q; });
        EXPECT_TRUE(ring.pack(actual) == oracle.pack_values(reduced));

        Bytes signal(n / 8, 0xa5), bits(n / 8, 0xa5);
        ring_signal(signal.data(), actual.get(), ring.get());
        EXPECT_EQ(signal, oracle.cha(v.expected));
        for (const Bytes &w : {signal, Bytes(n / 8, 0x00), Bytes(n / 8, 0xff)}) {
            ring_key_bits(bits.data(), actual.get(), w.data(), ring.get());
            EXPECT_EQ(bits, oracle.mod2(v.expected, w));
        }
    }

    // These three let `out` be an input.
    void mul(Operand &out, const Operand &a, const Operand &b) const
    {
        ring_mul(out.actual.get(), a.actual.get(), b.actual.get(), ring.get());
        out.expected = oracle.centre(a.expected * b.expected);
    }

    void mul_add(Operand &out, const Operand &a, const Operand &b, unsigned k,
                 const Operand &c) const
    {
        ring_mul_add(out.actual.get(), a.actual.get(), b.actual.get(), k, c.actual.get(),
                     ring.get());
        out.expected = oracle.centre(a.expected * b.expected + k * c.expected);
    }

    void shift(Operand &out, const Operand &a, const Operand &b) const
    {
        const Poly after = out.expected + a.expected * b.expected;
        EXPECT_EQ(ring_shift(out.actual.get(), a.actual.get(), b.actual.get(), ring.get()),
                  oracle.centre(squared_length(after) - squared_length(out.expected)));
        out.expected = oracle.centre(after);
    }
};

// Checks the oracle's own route to NTT form.
TEST_P(RingKernel, OracleEvaluatesAsHornersRuleDoes)
{
    ASSERT_EQ(PowerMod(oracle.psi, long(n), q), q - 1);
    const Poly v{random_values()};
    const Values values = oracle.evaluate(v);
    for (size_t i = 0; i < n; i += n / 16 + 1) {
        const ZZ root = oracle.root(i);
        ZZ sum;
        for (size_t j = n; j-- > 0;) {
            sum = (sum * root + v.coefficients[j]) % q;
        }
        EXPECT_EQ(values[i], sum) << i;
    }
    EXPECT_TRUE(oracle.interpolate(values).coefficients == oracle.centre(v).coefficients);
}

TEST_P(RingKernel, TransformsExtremeCoefficients)
{
    const int64_t bottom = top == INT32_MAX ? INT32_MIN : -top;
    std::vector<Small> inputs = {Small(n, 0), Small(n, 1), Small(n, top), Small(n, bottom)};
    inputs.push_back(tabulate([&](size_t i) { return i % 2 ? top : bottom; }));
    inputs.push_back(tabulate([&](size_t i) { return i == n - 1 ? bottom : 0; }));
    inputs.push_back(tabulate([&](size_t) { return NTL::RandomBnd(2) ? top : bottom; }));
    // Value i is coefficient 0 plus one product from each layer, and coefficient 2^layer alone sets
    // that product. Push them all towards q/2, or all towards -q/2.
    for (const size_t i : {size_t{0}, n - 1}) {
        Small input(n);
        input[0] = top;
        for (size_t j = 1; j < n; j *= 2) {
            const ZZ twiddle = PowerMod(oracle.root(i), long(j), q);
            for (int attempt = 0; attempt < 500; attempt++) {
                const int64_t x = NTL::RandomBnd(top + 1);
                if (oracle.centre(x * twiddle) > oracle.centre(input[j] * twiddle)) {
                    input[j] = x;
                }
            }
        }
        inputs.push_back(input);
        inputs.push_back(tabulate([&](size_t j) { return -input[j]; }));
    }
    for (size_t i = 0; i < inputs.size(); i++) {
        SCOPED_TRACE(i);
        Operand v = from_small(inputs[i]);
        expect_equal(v);
        expect_equal_coefficients(v);
        shift(v, v, v);
        expect_equal(v);
    }
}

TEST_P(RingKernel, InvertsExtremeValues)
{
    for (const ZZ &value : {ZZ(0), ZZ(1), half, half + 1, q - 1}) {
        SCOPED_TRACE(value);
        expect_equal_coefficients(from_values(Values(n, value)));
    }
    // Sums double in every layer up to the one that pairs across `stride`, which subtracts them.
    for (size_t stride = 1; stride < n; stride *= 2) {
        SCOPED_TRACE(stride);
        expect_equal_coefficients(
            from_values(tabulate([&](size_t i) { return i & stride ? half : half + 1; })));
        expect_equal_coefficients(
            from_values(tabulate([&](size_t i) { return i & stride ? q - 1 : ZZ(0); })));
    }
}

TEST_P(RingKernel, ReconcilesAtEveryBoundary)
{
    for (size_t seen = 0; seen < 2048; seen += n) {
        expect_equal_coefficients(from_coefficients({edge_values()}));
        expect_equal_coefficients(from_coefficients({random_values()}));
    }
}

TEST_P(RingKernel, MultipliesExtremeValues)
{
    // Every product of `factor` and `cofactor` is an edge value.
    Values factor = random_values(), cofactor = edge_values();
    for (size_t i = 0; i < n; i++) {
        factor[i] += IsZero(factor[i]);
        cofactor[i] = cofactor[i] * InvMod(factor[i], q) % q;
    }
    const Values triples[][3] = {
        {edge_values(), edge_values(), edge_values()},
        {factor, cofactor, edge_values()},
        {Values(n, q - 1), Values(n, q - 1), Values(n, q - 1)},
        {Values(n, ZZ(1)), Values(n, half), Values(n, half)},
        {Values(n, half), Values(n, half + 1), Values(n, half + 1)},
    };
    for (const auto &triple : triples) {
        SCOPED_TRACE(&triple - triples);
        const Operand a = from_values(triple[0]), b = from_values(triple[1]);
        Operand c = from_values(triple[2]), out{{}, ring.allocate()};
        mul(out, a, b);
        expect_equal(out);
        for (const unsigned k : {1, 2}) {
            mul_add(out, a, b, k, c);
            expect_equal(out);
            expect_equal_coefficients(out);
        }
        shift(c, a, b);
        expect_equal(c);
    }
}

// A back end that reduces lazily must keep its bounds however its kernels are chained.
TEST_P(RingKernel, FeedsEachResultToTheNext)
{
    Operand pool[] = {random_small(top), random_small(1), from_values(random_values()),
                      from_values(edge_values())};
    const auto any = [&]() -> Operand & { return pool[NTL::RandomBnd(4)]; };
    for (int step = 0; step < 24; step++) {
        SCOPED_TRACE(step);
        Operand &out = any(), &a = any(), &b = any(), &c = any();
        if (step % 4 == 0) {
            mul(out, a, b);
        } else if (step % 4 == 3) {
            shift(out, a, b);
        } else {
            mul_add(out, a, b, step % 4, c);
        }
        expect_equal(out);
    }
    for (const Operand &v : pool) {
        expect_equal_coefficients(v);
    }
}

TEST_P(RingKernel, AccumulatesWithoutOverflow)
{
    const Operand one = from_values(Values(n, ZZ(1))), large = from_values(Values(n, half));
    Operand doubled = from_values(edge_values()), shifted = from_values(edge_values());
    for (int step = 0; step < 20; step++) {
        mul_add(doubled, one, large, 2, doubled);
        shift(shifted, one, large);
    }
    expect_equal_coefficients(doubled);
    expect_equal_coefficients(shifted);
}

TEST_P(RingKernel, FindsAZeroValueInAnyPlace)
{
    // X - root has one zero value. Adding and transforming reach it in forms other than plain 0.
    const Operand x = from_small(tabulate([](size_t i) { return int64_t{i == 1}; }));
    const auto minus_one = ring.unpack(oracle.pack_values(Values(n, q - 1)));
    const auto v = ring.allocate();
    EXPECT_TRUE(ring_invertible(x.actual.get(), ring.get()));
    EXPECT_TRUE(ring_invertible(minus_one.get(), ring.get()));
    EXPECT_FALSE(ring_invertible(ring.ntt(Small(n)).get(), ring.get()));
    for (size_t i = 0; i < n; i += i < 16 || i >= n - 128 ? 1 : 127) {
        const auto root = ring.unpack(oracle.pack_values(Values(n, oracle.root(i))));
        ring_mul_add(v.get(), minus_one.get(), root.get(), 1, x.actual.get(), ring.get());
        EXPECT_FALSE(ring_invertible(v.get(), ring.get())) << i;
    }
}

TEST_P(RingKernel, UnpacksWhatTheOracleAcceptsAndNothingElse)
{
    const auto v = ring.allocate();
    const auto validity = [&](const Bytes &packed) {
        return ring_unpack_vartime(v.get(), packed.data(), ring.get());
    };
    ASSERT_EQ(ring.get()->packed_bytes, oracle.packed_bytes());
    EXPECT_EQ(validity(Bytes(oracle.packed_bytes())), RING_ZERO);
    EXPECT_FALSE(oracle.unpack(Bytes(oracle.packed_bytes())));

    const ZZ all_ones = NTL::power2_ZZ(NumBits(q)) - 1;
    for (size_t i = 0; i < n; i = i == 7 && n > 16 ? n - 8 : i + 1) {
        for (const ZZ &value : {ZZ(1), q - 1, q, all_ones}) {
            Values values(n);
            values[i] = value;
            const Bytes packed = oracle.pack_values(values);
            ASSERT_EQ(validity(packed), value < q ? RING_VALID : RING_UNREDUCED) << i;
            EXPECT_TRUE(value >= q || ring.pack(v) == packed) << i;
            if (i == n - 1) {
                EXPECT_EQ(oracle.unpack(packed).has_value(), value < q);
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Each, RingKernel, testing::ValuesIn(ring_cases()),
                         testing::PrintToStringParamName());

TEST(Oracle, ReconcilesAsDocumented)
{
    const Ring ring{8, ZZ(17), ZZ(3)};
    std::string signals, bits;
    for (int64_t value = 0; value < 17; value++) {
        const Poly v = lift(Small(8, value));
        signals += ring.cha(v)[0] ? '1' : '0';
        bits += ring.mod2(v, ring.cha(v))[0] ? '1' : '0';
    }
    EXPECT_EQ(signals, "00000111111110000");
    EXPECT_EQ(bits, "01010010101010101");
}

TEST(Oracle, ExchangesKeysUnderA125BitModulus)
{
    struct Uniform final : Noise {
        static Small draw(size_t n, long bits)
        {
            Small out(n);
            for (int64_t &x : out) {
                x = NTL::RandomBits_long(bits) - (1L << (bits - 1));
            }
            return out;
        }
        Small narrow(size_t n) override { return draw(n, 3); }
        Small wide(size_t n) override { return draw(n, 52); }
        Bytes coins(size_t length) override { return Bytes(length); }
    } noise;

    Set set = ake2048();
    Ring &ring = set.ring = {64, NTL::power2_ZZ(125) - 262143, ZZ(1)};
    for (ZZ g(2); PowerMod(ring.psi, 64, ring.q) != ring.q - 1; g++) {
        ring.psi = PowerMod(g, (ring.q - 1) / 128, ring.q);
    }
    set.h = 100;
    SetSeed(ring.q);
    const Binding binding{{1}, {2}, {3}};
    const KeyPair i = generate_key(set, noise), j = generate_key(set, noise);
    const Share offer = initiate(set, i, binding, noise);
    const Response response = respond(set, j, i.public_key, binding, offer.packed, noise);
    EXPECT_EQ(finish(set, i, j.public_key, binding, offer, response.reply, noise).key,
              response.agreement.key);
}

} // namespace
} // namespace reference
