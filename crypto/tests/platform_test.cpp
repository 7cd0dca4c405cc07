// CPU detection, the rounding mode, masks and wiping.
#include <cfenv>
#include <cstdlib>
#include <fstream>
#include <map>

#include <gtest/gtest.h>

#include "cpu.h"
#include "ct.h"
#include "support.h"
#include "wipe.h"

namespace
{

#ifdef __x86_64__
TEST(Cpu, FollowsTheKernelsFlagsAndTheEnvironment)
{
    const std::map<std::string, int> allowed_by = {
        {"", ~0},
        {"portable", 0},
        {"no-such-word", 0},
        {"no-avx512", ~(BASE_CPU_AVX512 | BASE_CPU_IFMA)},
        {"no-ifma", ~BASE_CPU_IFMA},
        {"no-fast-sha", ~BASE_CPU_FAST_SHA},
        {"no-sha,no-vaes", ~(BASE_CPU_SHA | BASE_CPU_FAST_SHA | BASE_CPU_VAES)},
        {"no-avx512,no-sha,no-aes", BASE_CPU_AVX2},
        {"no-avx2", BASE_CPU_AES | BASE_CPU_SHA | BASE_CPU_FAST_SHA},
    };
    const char *setting = std::getenv("AKETLS_CPU");
    const auto allowed = allowed_by.find(setting != nullptr ? setting : "");
    std::ifstream cpuinfo("/proc/cpuinfo");
    if (allowed == allowed_by.end() || !cpuinfo) {
        GTEST_SKIP() << "needs /proc/cpuinfo and a listed value of AKETLS_CPU";
    }

    std::string flags;
    bool is_amd = false;
    while (std::getline(cpuinfo, flags) && flags.rfind("flags", 0) != 0) {
        is_amd = is_amd || flags == "vendor_id\t: AuthenticAMD";
    }
    const auto has = [&](const std::string &flag) {
        return (flags + " ").find(" " + flag + " ") != std::string::npos;
    };
    const bool avx2 = has("avx2") && has("fma") && has("bmi2") && has("popcnt");
    const std::map<base_cpu_feature, bool> present = {
        {BASE_CPU_AVX2, avx2},
        {BASE_CPU_AES, has("aes")},
        {BASE_CPU_VAES, avx2 && has("aes") && has("vaes") && has("vpclmulqdq")},
        {BASE_CPU_SHA, has("sha_ni")},
        {BASE_CPU_FAST_SHA, has("sha_ni") && is_amd},
        {BASE_CPU_AVX512, avx2 && has("avx512bw") && has("avx512dq") && has("avx512vl")},
        {BASE_CPU_IFMA, avx2 && has("avx512vl") && has("avx512ifma") && has("adx")},
    };
    for (const auto &[feature, is_present] : present) {
        EXPECT_EQ(base_cpu_has(feature), is_present && (allowed->second & feature) != 0) << feature;
    }
}
#endif

TEST(Cpu, NoticesEveryOtherRoundingMode)
{
    for (int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
        ASSERT_EQ(std::fesetround(mode), 0);
        EXPECT_EQ(base_cpu_rounds_to_nearest(), mode == FE_TONEAREST);
    }
}

TEST(Masks, MatchTheComparisonOperatorsAtTheExtremes)
{
    const std::vector<uint64_t> values = {
        0, 1, 2, INT64_MAX, uint64_t{1} << 63, UINT64_MAX - 1, UINT64_MAX};
    const auto mask = [](bool condition) { return condition ? UINT64_MAX : 0; };

    for (uint64_t a : values) {
        EXPECT_EQ(ct_mask_zero(a), mask(a == 0));
        for (uint64_t b : values) {
            EXPECT_EQ(ct_select(ct_mask_less(a, b), a, b), std::min(a, b));
            EXPECT_EQ(ct_mask_less(a, b), mask(a < b));
            for (uint64_t c : values) {
                EXPECT_EQ(ct_mask_less128(a, b, c, ~b), mask(std::pair(a, b) < std::pair(c, ~b)));
            }
        }
    }
}

TEST(Wipe, ClearsExactlyItsRange)
{
    Bytes bytes(5, 0xff);

    base_wipe(bytes.data() + 1, 3);
    base_wipe(nullptr, 0);
    base_wipe_and_free(nullptr, 3);
    EXPECT_EQ(hex(bytes), "ff000000ff");
}

} // namespace
