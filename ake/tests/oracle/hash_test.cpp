// The retries of H1 and of the expansion of a, which only a toy modulus reaches.

#include <gtest/gtest.h>

#include "ake15/hash.h"
#include "product.h"
#include "reference/hash.h"
#include "reference/tables.h"

extern "C" {
#include "ct/tables.h"
}

namespace reference
{
namespace
{

class ToyHash : public testing::Test
{
protected:
    Set oracle = ake2048();
    ake15_set set = *product::ake2048();
    const product::Ring ring{oracle.ring = {16, ZZ(97), ZZ(19)}, &ake_ring_word};

    void SetUp() override { set.ring = ring.get()->params; }
};

TEST_F(ToyHash, H1RetriesUntilInvertible)
{
    const Bytes x(oracle.ring.packed_bytes(), 1), y(oracle.ring.packed_bytes(), 2);
    int retried = 0, retried_twice = 0;
    for (uint8_t session = 0; session < 200; session++) {
        const Binding binding{{'i'}, {'j', 'j'}, Bytes(session, session)};
        const ake15_binding bound = product::view(binding);
        ake15_transcript transcript;
        ake15_transcript_init(&transcript, &set, &bound);
        ake15_transcript_set_share(&transcript, AKE15_INITIATOR, x.data(), ring.get());
        ake15_transcript_set_share(&transcript, AKE15_RESPONDER, y.data(), ring.get());

        const auto compare = [&](ake15_role role, const char *purpose, const Fields &fields) {
            const auto actual = ring.allocate();
            std::vector<int32_t> scratch(set.ring.n);
            ASSERT_EQ(ake15_h1(actual.get(), scratch.data(), &transcript, role, ring.get()),
                      AKE15_OK);
            const Poly expected = h1(oracle, purpose, fields);
            EXPECT_EQ(ring.pack(actual), oracle.ring.pack(expected));

            const auto skipped = [&](uint8_t t) {
                return lift(h1_candidate(oracle, purpose, fields, t)).coefficients !=
                       expected.coefficients;
            };
            retried += skipped(0);
            retried_twice += skipped(0) && skipped(1);
        };
        compare(AKE15_INITIATOR, "H1 c", {binding.i, binding.j, binding.session, digest(x)});
        compare(AKE15_RESPONDER, "H1 d",
                {binding.j, binding.i, binding.session, digest(y), digest(x)});
    }
    EXPECT_GT(retried, 30);
    EXPECT_GT(retried_twice, 0);
}

// One piece in 85 has all its values below 97.
TEST_F(ToyHash, ExpansionSkipsPiecesThatAreNotReduced)
{
    for (const char *name : {"", "toy", "another toy"}) {
        oracle.name = set.name = name;
        const auto a = ring.allocate();
        ASSERT_TRUE(ake15_expand_a(a.get(), &set, ring.get()));
        EXPECT_EQ(ring.pack(a), oracle.ring.pack(expand_a(oracle)));
        EXPECT_NE(ring.pack(a), stream(hash(oracle, "a", {}, 0), oracle.ring.packed_bytes()));
    }
}

// Random inputs would not show an entry that is off by one.
TEST(ChallengeTable, EqualsMpfrs)
{
    EXPECT_EQ(
        std::vector<uint32_t>(std::begin(gauss_challenge_tails), std::end(gauss_challenge_tails)),
        challenge_table());
}

} // namespace
} // namespace reference
