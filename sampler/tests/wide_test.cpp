// The wide sampler's agreement between back ends, and its use of the stream and the stack.
#include <algorithm>

#include <gtest/gtest.h>
#include <pthread.h>

#include "kernel_access.h"
#include "wipe.h"

namespace
{

const gauss_ct_wide_table &table = gauss_ct_wide_ake2048;
const uint32_t y_max = (1U << 18) - 1;
const u128 u_max = (u128{1} << 109) - 1;

void expect_on_every_kernel(const Trial &trial, const Samples &one_or_none)
{
    const Samples expected = one_or_none.empty() ? Samples{} : Samples(8, one_or_none[0]);
    for (const Kernels &kernels : available_kernels()) {
        EXPECT_EQ(run_trials(kernels, table, std::vector<Trial>(8, trial)), expected);
    }
}

TEST(Wide, AllZerosAndAllOnes)
{
    expect_on_every_kernel({0, 0, false}, {19 << 18});
    expect_on_every_kernel({0, y_max, true}, {});
    expect_on_every_kernel({u_max, 0, false}, {});
    expect_on_every_kernel({u_max, y_max, true}, {});
}

TEST(Wide, EachStripStartsAtItsThreshold)
{
    for (int x = 0; x < GAUSS_WIDE_STRIPS - 1; x++) {
        SCOPED_TRACE(x);
        const u128 start = strip_start(table, x);

        for (u128 u : {start, start + 1}) {
            expect_on_every_kernel({u, 0, false}, {x << 18});
            expect_on_every_kernel({u, y_max, true}, {-((x + 1) << 18)});
        }
        // Just below, allowing for U's rounding, is the next strip's top, above its last value.
        expect_on_every_kernel({start - 1 - (start >> 52), y_max, false}, {});
    }
}

TEST(Wide, KernelsAgreeAtEveryScaleAndStripWidth)
{
    const std::vector<Kernels> sets = available_kernels();
    if (sets.size() == 1) {
        GTEST_SKIP() << "only the portable kernel is available";
    }
    std::mt19937_64 random(1);

    for (int strip_bits : {18, 21}) {
        gauss_ct_wide_table scaled = table;
        scaled.strip_bits = strip_bits;
        scaled.uniform_step = std::ldexp(1, strip_bits - 127);
        scaled.exponent_scale = std::ldexp(table.exponent_scale, 2 * (18 - strip_bits));

        for (size_t round = 0; round < 2000; round++) {
            std::vector<Trial> trials((round % GAUSS_WIDE_MAX_BATCHES + 1) * GAUSS_CT_BATCH);
            for (Trial &trial : trials) {
                // A random offset of random size, from zero or from either side of a threshold.
                const u128 high = random();
                const u128 offset = (high << 64 | random()) >> (strip_bits + 1) >> random() % 110;
                const u128 start =
                    strip_start(scaled, static_cast<int>(random() % GAUSS_WIDE_STRIPS));
                const u128 choices[] = {offset, start + offset, start - offset};
                trial = {choices[random() % 3] % (u128{1} << (127 - strip_bits)),
                         static_cast<uint32_t>(random() >> (64 - strip_bits)), random() % 2 == 1};
            }
            ASSERT_EQ(run_trials(sets.back(), scaled, trials),
                      run_trials(sets.front(), scaled, trials));
        }
    }
}

TEST(Wide, TheIntegerKernelGivesTheSameSamplesOnRandomBytes)
{
    base_stream stream = seeded_stream(3);

    for (const gauss_ct_wide_table *width : {&gauss_ct_wide_ake2048, &gauss_ct_wide_ake4096}) {
        for (int round = 0; round < 1000; round++) {
            const Bytes bytes = next_bytes(stream, GAUSS_WIDE_MAX_BATCHES * GAUSS_BATCH_BYTES);
            const auto run = [&](decltype(gauss_wide_integer) kernel) {
                Samples out(max_trials);
                out.resize(kernel(out.data(), bytes.data(), GAUSS_WIDE_MAX_BATCHES, width));
                return out;
            };
            ASSERT_EQ(run(gauss_wide_integer), run(gauss_wide_portable));
        }
    }
}

// `skip` bytes are read after each call, so the next starts elsewhere in the stream's buffer.
void expect_whole_batches(base_stream stream, size_t skip)
{
    base_stream copy = stream;

    for (size_t count = 0; count <= 2048; count += count < 512 ? 8 : 512) {
        Samples samples(count), expected;
        gauss_ct_wide(samples.data(), count, &table, &stream);
        while (expected.size() < count) {
            int32_t batch[GAUSS_CT_BATCH];
            const size_t found =
                gauss_wide_portable(batch, next_bytes(copy, 128).data(), 1, &table);
            expected.insert(expected.end(), batch, batch + found);
        }
        expected.resize(count);
        ASSERT_EQ(samples, expected) << count << " after " << skip;
        ASSERT_EQ(next_bytes(stream, skip), next_bytes(copy, skip));
    }
}

TEST(Wide, ReadsWholeBatchesUntilItHasEnoughAndDropsTheSurplus)
{
    expect_whole_batches(seeded_stream(4), 3);
}

// A kernel may make an AES stream's bytes itself. One that repeated any would repeat secret noise.
TEST(Wide, ReadsWholeBatchesOfTheFastestStreamFromAnyPlace)
{
    for (size_t skip : {3, 16, 48, 496, 512}) {
        expect_whole_batches(seeded_stream(5, BASE_STREAM_FASTEST), skip);
    }
    for (uint64_t blocks_to_wrap = 0; blocks_to_wrap < 30000; blocks_to_wrap += 5001) {
        base_stream stream = seeded_stream(6, BASE_STREAM_FASTEST);
        stream.counter -= blocks_to_wrap;
        expect_whole_batches(stream, 16);
    }
}

// Sanitizers change the size of frames.
#if defined(NDEBUG) && !defined(__SANITIZE_ADDRESS__)
struct StackProbe {
    bool wipe = false;
    base_stream stream{};
    Samples samples = Samples(2048);
    std::vector<uint64_t> stack = std::vector<uint64_t>(1 << 15), copy = stack;
};

// Samples on a thread whose stack we own, and returns what that leaves below the thread's frame.
std::vector<uint64_t> stack_after_sampling(StackProbe &probe, uint64_t seed, bool wipe)
{
    probe.wipe = wipe;
    probe.stream = seeded_stream(seed, BASE_STREAM_FASTEST);
    std::fill(probe.stack.begin(), probe.stack.end(), 0);
    const auto body = [](void *argument) -> void * {
        auto &self = *static_cast<StackProbe *>(argument);
        gauss_ct_narrow(self.samples.data(), self.samples.size(), &self.stream);
        gauss_ct_challenge(self.samples.data(), self.samples.size(), &self.stream);
        gauss_ct_wide(self.samples.data(), self.samples.size(), &table, &self.stream);
        if (self.wipe) {
            base_wipe_stack();
        }
        // The 256 bytes nearest to this frame hold return addresses and saved registers.
        const char *bottom = reinterpret_cast<const char *>(self.stack.data());
        const char *frame = static_cast<const char *>(__builtin_frame_address(0));
        std::memcpy(self.copy.data(), bottom, frame - bottom - 256);
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, probe.stack.data(), probe.stack.size() * sizeof(uint64_t));
    if (pthread_create(&thread, &attributes, body, &probe) != 0) {
        throw std::runtime_error("cannot start a thread");
    }
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    return probe.copy;
}

TEST(Wide, StackWipeLeavesNothingThatDependsOnTheSeed)
{
    StackProbe probe;
    stack_after_sampling(probe, 0, true); // lets the dynamic linker finish its work
    const std::vector<uint64_t> dirty = stack_after_sampling(probe, 1, false);
    EXPECT_FALSE(dirty == stack_after_sampling(probe, 2, false));
    EXPECT_TRUE(stack_after_sampling(probe, 1, true) == stack_after_sampling(probe, 2, true));
}
#endif

} // namespace
