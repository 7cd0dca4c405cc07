// What the core does for every method: σ as text, refusals, the centre and the sources of
// randomness.
#include <sys/wait.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include "methods/sampler.h"

namespace
{

void expect_refusal(const gauss_config &config, gauss_status status, const std::string &words)
{
    gauss_sampler *sampler = nullptr;
    gauss_error error;

    EXPECT_EQ(gauss_create(&sampler, &config, &error), status) << words;
    EXPECT_EQ(sampler, nullptr);
    EXPECT_NE(std::string(error.message).find(words), std::string::npos) << error.message;
    gauss_free(sampler);
}

TEST(Sigma, SpellingsOfOneNumberAgree)
{
    const auto expected = Sampler(seeded(config_of(nullptr, "1000000"), "a")).draw(1000);
    for (const char *text : {"1e6", "1E+6", "1000000.0", "+1000000.", ".1e7", "0010000000e-1"}) {
        Sampler sampler(seeded(config_of(nullptr, text), "a"));
        EXPECT_EQ(sampler.draw(1000), expected) << text;
        EXPECT_STREQ(sampler.report().sigma, "1000000");
    }
}

TEST(Sigma, KeepsMoreDigitsThanADouble)
{
    for (const char *text : {"100000000000000001", "0.50000000000000000000000000000000000001"}) {
        EXPECT_STREQ(Sampler(config_of(nullptr, text)).report().sigma, text);
    }
}

TEST(Sigma, RefusesWhatIsNoPositiveDecimal)
{
    for (const char *text : {"0", "0.000", "-0", "-3.2", "0e5"}) {
        expect_refusal(config_of(nullptr, text), GAUSS_ERR_SIGMA, "is not positive");
    }
    for (const char *text : {"", ".", "nan", "inf", "0x10", "1e", "e5", "3.2.1", " 3", "3 ",
                             "1_000", "2^20", "1@5", "1e1.5", "++1"}) {
        expect_refusal(config_of(nullptr, text), GAUSS_ERR_SIGMA, "is not a decimal number");
    }
    for (const char *text : {"3,397", "1,000.5"}) {
        expect_refusal(config_of(nullptr, text), GAUSS_ERR_SIGMA, "is ambiguous");
    }
    expect_refusal(config_of(nullptr, std::string(500, '1').c_str()), GAUSS_ERR_SIGMA, "too long");
    expect_refusal(config_of(nullptr, "0"), GAUSS_ERR_SIGMA, "ziggurat takes 0.5 to 5e17");
    expect_refusal(config_of(nullptr, nullptr), GAUSS_ERR_ARGUMENT, "sigma is missing");
}

TEST(Refusal, OfSigmaOutOfRangeSaysWhatWouldWork)
{
    for (const char *text :
         {"5.000000001e17", "1e99999999999999999999", "1e-99999999999999999999"}) {
        expect_refusal(config_of(nullptr, text), GAUSS_ERR_SIGMA_RANGE, "no method would work");
    }
    expect_refusal(config_of("convolution", "2e17"), GAUSS_ERR_SIGMA_RANGE,
                   "ziggurat would work, but is not constant time");
}

TEST(Refusal, OfALargeTableSaysWhatWouldWork)
{
    expect_refusal(config_of("cdt", "1e7"), GAUSS_ERR_TABLE_LIMIT,
                   "above the limit of 268435456; method ziggurat would work");

    gauss_config config = config_of("cdt", "1000");
    config.max_table_bytes = 50000;
    expect_refusal(config, GAUSS_ERR_TABLE_LIMIT, "above the limit of 50000");
    config.max_table_bytes = 1 << 20;
    EXPECT_LE(Sampler(config).report().table_bytes, config.max_table_bytes);
}

TEST(Refusal, OfAnUnknownMethodListsTheMethods)
{
    expect_refusal(config_of("karney", "3"), GAUSS_ERR_METHOD, "the methods are ziggurat, ");
    EXPECT_EQ(gauss_method_by_name("karney"), nullptr);
}

TEST(Refusal, OfAnOptionThatTheMethodDoesNotTake)
{
    gauss_config config = config_of(nullptr, "3");
    config.shuffle = true;
    expect_refusal(config, GAUSS_ERR_OPTION, "does not take the option shuffle");
}

TEST(Centre, ShiftsEverySample)
{
    gauss_config config = seeded(config_of(nullptr, "3.2"), "a");
    std::vector<int64_t> expected = Sampler(config).draw(1000);

    config.centre = -(int64_t{1} << 62) - 1;
    for (int64_t &sample : expected) {
        sample += config.centre;
    }
    EXPECT_EQ(Sampler(config).draw(1000), expected);
}

TEST(Centre, IsRefusedIfASampleCouldOverflow)
{
    gauss_config config = config_of(nullptr, "1e17");
    const int64_t room = INT64_MAX - Sampler(config).report().max_deviation;

    for (int64_t sign : {1, -1}) {
        config.centre = sign * room;
        EXPECT_NO_THROW(Sampler(config).draw(100));
        config.centre += sign;
        expect_refusal(config, GAUSS_ERR_CENTRE_RANGE, "overflow");
    }
}

TEST(Randomness, DiffersBetweenSeedsAndBetweenUnseededSamplers)
{
    const gauss_config config = config_of(nullptr, "1e9");
    EXPECT_NE(Sampler(seeded(config, "a")).draw(8), Sampler(seeded(config, "b")).draw(8));
    EXPECT_NE(Sampler(config).draw(8), Sampler(config).draw(8));
}

TEST(Randomness, ComesFromOnePlace)
{
    gauss_config config = seeded(config_of(nullptr, "3"), "a");
    config.random = [](void *, unsigned char *, size_t) { return 0; };
    expect_refusal(config, GAUSS_ERR_ARGUMENT, "not both");
    expect_refusal(seeded(config_of(nullptr, "3"), ""), GAUSS_ERR_ARGUMENT, "seed");
}

// Whether a forked child's next sample is the parent's too.
bool child_repeats_parent(const gauss_config &config)
{
    Sampler sampler(config);
    int ends[2];
    int64_t theirs = 0;

    sampler.draw(1);
    EXPECT_EQ(pipe(ends), 0);
    const pid_t child = fork();
    const int64_t ours = sampler.draw(1)[0];
    if (child == 0) {
        _exit(write(ends[1], &ours, sizeof ours) != sizeof ours);
    }
    close(ends[1]);
    EXPECT_EQ(read(ends[0], &theirs, sizeof theirs), 8);
    close(ends[0]);
    waitpid(child, nullptr, 0);
    return ours == theirs;
}

TEST(Randomness, FromTheSystemIsFreshAfterAFork)
{
    EXPECT_FALSE(child_repeats_parent(config_of(nullptr, "1e17")));
    EXPECT_TRUE(child_repeats_parent(seeded(config_of(nullptr, "1e17"), "a")));
}

} // namespace
