// The index over a list of certificates, under what programs do to such lists.
#include <gtest/gtest.h>

#include <utility>

#include "mbedtls/platform.h"
#include "support/trust.h"

namespace tls_test
{
namespace
{

// The list holds five pins and then a CA.
class PinIndex : public testing::Test
{
protected:
    mbedtls_x509_crt *link(size_t position)
    {
        mbedtls_x509_crt *found = listed;
        while (position-- > 0) {
            found = found->next;
        }
        return found;
    }

    // A program may pass the parser the head each time, or the last link.
    void fill(bool at_last_link)
    {
        for (size_t i = 0; i < pins.size(); i++) {
            append(link(at_last_link && i > 0 ? i - 1 : 0), pins[i]);
        }
        append(link(at_last_link ? pins.size() - 1 : 0), cast().ca);
    }

    static bool trusts(mbedtls_x509_crt *trusted, const IdentityPtr &identity)
    {
        uint32_t flags;
        return mbedtls_x509_crt_verify(identity->crt, trusted, nullptr, nullptr, &flags, nullptr,
                                       nullptr) == 0;
    }

    const std::vector<IdentityPtr> pins = {make_ake15("a"), make_ake15("b"), make_ake15("c"),
                                           make_ake15("d"), make_ake15("e")};
    Chain listed;
};

TEST_F(PinIndex, ReachesAPinOrACaWithoutWalkingThePins)
{
    for (bool at_last_link : {false, true}) {
        mbedtls_x509_crt_free(listed);
        fill(at_last_link);
        for (size_t gap = 1; gap + 1 < pins.size(); gap++) {
            // A walk would end here.
            mbedtls_x509_crt *rest = std::exchange(link(gap)->next, nullptr);
            EXPECT_TRUE(trusts(listed, pins.back())) << at_last_link;
            EXPECT_TRUE(trusts(listed, cast().ecdsa_client)) << at_last_link;
            EXPECT_FALSE(trusts(listed, cast().client));
            link(gap)->next = rest;
        }
    }
}

TEST_F(PinIndex, ALaterLinkTrustsOnlyWhatFollows)
{
    fill(false);
    for (size_t start = 0; start <= pins.size(); start++) {
        for (size_t i = 0; i < pins.size(); i++) {
            EXPECT_EQ(trusts(link(start), pins[i]), i >= start) << start << ' ' << i;
        }
    }
}

TEST_F(PinIndex, APinThatIsUnlinkedAndFreedLosesItsTrust)
{
    for (size_t gone = 1; gone < pins.size(); gone++) {
        mbedtls_x509_crt_free(listed);
        fill(false);
        mbedtls_x509_crt *removed = link(gone);
        link(gone - 1)->next = std::exchange(removed->next, nullptr);
        mbedtls_x509_crt_free(removed);
        mbedtls_free(removed);

        append(listed, cast().client);
        for (size_t i = 0; i < pins.size(); i++) {
            EXPECT_EQ(trusts(listed, pins[i]), i != gone) << gone << ' ' << i;
        }
        EXPECT_TRUE(trusts(listed, cast().ecdsa_client));
        EXPECT_TRUE(trusts(listed, cast().client));
    }
}

TEST_F(PinIndex, SurvivesAFailedParseAMovedHeadAndAJoinedList)
{
    fill(false);
    EXPECT_LT(mbedtls_x509_crt_parse_der(listed, listed->raw.p, listed->raw.len - 1), 0);

    Chain front;
    append(front, cast().client);
    append(front, cast().server);
    auto *moved = static_cast<mbedtls_x509_crt *>(mbedtls_calloc(1, sizeof(mbedtls_x509_crt)));
    ASSERT_NE(moved, nullptr);
    std::swap(*moved, *link(0));
    front->next->next = moved;

    const auto added = make_ake15("f");
    append(front, added);
    for (const auto &identity : {cast().server, pins[0], pins[3], cast().ecdsa_client, added}) {
        EXPECT_TRUE(trusts(front, identity));
    }
    EXPECT_FALSE(trusts(moved, cast().server));
}

} // namespace
} // namespace tls_test
