// The narrow and challenge samplers, against MPFR.
#include <algorithm>

#include <gtest/gtest.h>

#include "kernel_access.h"
#include "real.h"

namespace
{

Real d4_weight(int m)
{
    return Real::exp2(-m * m / 16.0);
}

Real bcns15_weight(int m)
{
    Real pi;
    mpfr_const_pi(pi.get(), MPFR_RNDN);
    return (pi * (-m * m / 64.0)).exp();
}

// The mass of m = 0 to 79.
std::vector<Real> exact_masses(Real (*weight)(int) = d4_weight)
{
    std::vector<Real> masses;
    Real total = -1;
    for (int m = 0; m < 80; m++) {
        masses.push_back(weight(m));
        total = total + masses.back() * 2;
    }
    for (Real &mass : masses) {
        mass = mass / total;
    }
    return masses;
}

// A sampler seen as a function of one random number, whose top bit is the sign.
struct Method {
    int bits;
    std::vector<u128> tails; // what the table should hold, by MPFR
    void (*run)(const Kernels &kernels, int32_t *out, const uint8_t *bytes, size_t count);
    void (*draw)(int32_t *out, size_t count, base_stream *stream);

    u128 sign_bit() const { return u128{1} << (bits - 1); }

    int32_t expected(u128 number) const
    {
        const u128 uniform = number & (sign_bit() - 1);
        const auto magnitude = static_cast<int32_t>(
            std::count_if(tails.begin(), tails.end(), [&](u128 tail) { return uniform < tail; }));
        return number & sign_bit() ? -magnitude : magnitude;
    }

    // Puts `number` in one lane among random neighbours.
    int32_t sample(const Kernels &kernels, u128 number, size_t lane) const
    {
        static const Bytes background = random_bytes(GAUSS_BATCH_BYTES, 1);
        Bytes bytes = background;
        int32_t out[GAUSS_CT_BATCH] = {};
        std::memcpy(&bytes[lane * bits / 8], &number, bits / 8);
        run(kernels, out, bytes.data(), GAUSS_CT_BATCH);
        return out[lane];
    }

    Samples in_each_lane(const Kernels &kernels, u128 number) const
    {
        Samples samples;
        for (size_t lane = 0; lane < GAUSS_CT_BATCH; lane++) {
            samples.push_back(sample(kernels, number, lane));
        }
        return samples;
    }

    // The probability of each value m >= 0, by bisection through the kernel.
    std::vector<Real> measure(const Kernels &kernels) const
    {
        std::vector<Real> masses;
        u128 reaching_m = sign_bit();
        for (int m = 0; m < 80; m++) {
            u128 low = 0, high = reaching_m;
            while (low < high) {
                const u128 middle = low + (high - low) / 2;
                if (sample(kernels, middle, m % 8) > m) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            masses.push_back(Real::from_integer(reaching_m - low) *
                             std::ldexp(m == 0 ? 2 : 1, -bits));
            reaching_m = low;
        }
        return masses;
    }
};

template <const gauss_narrow_table *Table>
Method table_method(const std::vector<Real> &masses, decltype(Method::draw) draw)
{
    std::vector<u128> tails;
    Real tail;
    for (size_t m = masses.size() - 1; m > 0; m--) {
        tail = tail + masses[m];
        tails.push_back((tail * 0x1p128).floor());
    }
    return {128, tails,
            [](const Kernels &kernels, int32_t *out, const uint8_t *bytes, size_t count) {
                kernels.narrow(out, bytes, count / GAUSS_CT_BATCH, Table);
            },
            draw};
}

Method narrow()
{
    return table_method<&gauss_narrow_ake15>(exact_masses(), gauss_ct_narrow);
}

Method bcns15()
{
    return table_method<&gauss_narrow_bcns15>(exact_masses(bcns15_weight), gauss_ct_bcns15);
}

Method challenge()
{
    const std::vector<Real> masses = exact_masses();
    std::vector<u128> tails;
    u128 tail = 0;
    for (size_t m = masses.size() - 1; m > 0; m--) {
        tail += (masses[m] * 0x1p32).floor();
        tails.push_back(tail);
    }
    return {32, tails,
            [](const Kernels &kernels, int32_t *out, const uint8_t *bytes, size_t count) {
                std::memcpy(out, bytes, count * sizeof *out);
                kernels.challenge(out, count / GAUSS_CT_BATCH);
            },
            gauss_ct_challenge};
}

double log2_distance(const std::vector<Real> &masses,
                     const std::vector<Real> &exact = exact_masses())
{
    double distance = 0;
    for (size_t m = 0; m < exact.size(); m++) {
        distance += std::abs((masses[m] - exact[m]).to_double()) / (m == 0 ? 2 : 1);
    }
    return std::log2(distance);
}

TEST(Narrow, EveryThresholdAndItsNeighboursGiveTheExactAnswer)
{
    for (const Method &method : {narrow(), bcns15(), challenge()}) {
        std::vector<u128> centres = method.tails;
        centres.push_back(method.sign_bit() - 1);
        centres.erase(std::unique(centres.begin(), centres.end()), centres.end());
        // The larger offsets disturb one word of a 128-bit comparison and not the other.
        const std::vector<u128> offsets = {0, 1, u128{1} << 63, u128{1} << 64, (u128{1} << 64) - 1};

        for (const Kernels &kernels : available_kernels()) {
            for (u128 centre : centres) {
                for (u128 offset : offsets) {
                    for (u128 near : {centre - offset, centre + offset}) {
                        for (u128 number : {near, near ^ method.sign_bit()}) {
                            ASSERT_EQ(method.in_each_lane(kernels, number),
                                      Samples(GAUSS_CT_BATCH, method.expected(number)));
                        }
                    }
                }
            }
        }
    }
}

TEST(Narrow, ZeroBitsGiveTheAdvertisedMaximum)
{
    EXPECT_EQ(narrow().sample(available_kernels().back(), 0, 0), GAUSS_CT_NARROW_MAX);
    EXPECT_EQ(bcns15().sample(available_kernels().back(), 0, 0), GAUSS_CT_BCNS15_MAX);
    EXPECT_EQ(challenge().sample(available_kernels().back(), 0, 0), GAUSS_CT_CHALLENGE_MAX);
}

TEST(Narrow, EachSampleTakesTheNextNumberOfTheStream)
{
    for (const Method &method : {narrow(), bcns15(), challenge()}) {
        base_stream stream = seeded_stream(3), copy = stream;

        for (size_t count : {0, 8, 120, 128, 136, 2048}) {
            Samples samples(count), expected;
            method.draw(samples.data(), count, &stream);
            while (expected.size() < count) {
                u128 number = 0;
                std::memcpy(&number, next_bytes(copy, method.bits / 8).data(), method.bits / 8);
                expected.push_back(method.expected(number));
            }
            ASSERT_EQ(samples, expected);
            ASSERT_EQ(next_bytes(stream, 3), next_bytes(copy, 3));
        }
    }
}

TEST(Narrow, OnlyTheSecretSamplerIsWithinTwoToTheMinus120)
{
    const double secret = log2_distance(narrow().measure(available_kernels().back()));
    const double coarse = log2_distance(challenge().measure(available_kernels().back()));

    std::printf("log2 distance: narrow %.1f, challenge %.1f\n", secret, coarse);
    EXPECT_LT(secret, -120);
    EXPECT_GT(coarse, -120);
    EXPECT_LT(coarse, -27);
}

TEST(Narrow, Bcns15IsWithinTwoToTheMinus120OfItsOwnWidthOnly)
{
    const std::vector<Real> masses = bcns15().measure(available_kernels().back());

    EXPECT_LT(log2_distance(masses, exact_masses(bcns15_weight)), -120);
    EXPECT_GT(log2_distance(masses), -10);
}

TEST(Narrow, ChallengeRoundsEveryNonzeroMassDown)
{
    const std::vector<Real> exact = exact_masses();
    const std::vector<Real> masses = challenge().measure(available_kernels().back());

    for (size_t m = 1; m < exact.size(); m++) {
        const double shortfall = (exact[m] - masses[m]).to_double();
        EXPECT_GE(shortfall, 0) << m;
        EXPECT_LT(shortfall, 0x1p-32) << m;
    }
}

} // namespace
