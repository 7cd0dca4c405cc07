#include "cpu.h"

#include <stdatomic.h>
#include <string.h>

#include "platform.h"

/* A feature comes after those that it needs. */
static const struct {
    const char *name;
    unsigned feature, needs;
} known[] = {
    {"avx2", BASE_CPU_AVX2, 0},
    {"aes", BASE_CPU_AES, 0},
    {"vaes", BASE_CPU_VAES, BASE_CPU_AVX2 | BASE_CPU_AES},
    {"sha", BASE_CPU_SHA, 0},
    {"avx512", BASE_CPU_AVX512, BASE_CPU_AVX2},
    {"ifma", BASE_CPU_IFMA, BASE_CPU_AVX512},
    {"neon", BASE_CPU_NEON, 0},
    {"sha512", BASE_CPU_SHA512, BASE_CPU_SHA},
    {"fast-sha", BASE_CPU_FAST_SHA, BASE_CPU_SHA},
};
#define KNOWN_COUNT (sizeof known / sizeof known[0])

static inline bool has_all(unsigned long value, unsigned long bits)
{
    return (value & bits) == bits;
}

#if defined(__x86_64__)
#include <cpuid.h>

/* The register files that the operating system saves. */
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };

static unsigned supported_features(void)
{
    unsigned eax, ebx, edx, leaf1_ecx = 0, leaf7_ebx = 0, leaf7_ecx = 0, saved = 0, features = 0;
    unsigned vendor = 0;

    /* Each leaves its outputs alone if the CPU lacks the leaf. */
    __get_cpuid_max(0, &vendor);
    __get_cpuid(1, &eax, &ebx, &leaf1_ecx, &edx);
    __get_cpuid_count(7, 0, &eax, &leaf7_ebx, &leaf7_ecx, &edx);
    if (has_all(leaf1_ecx, bit_OSXSAVE)) {
        __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    }

    if (has_all(leaf1_ecx, bit_AVX | bit_FMA | bit_POPCNT) &&
        has_all(leaf7_ebx, bit_AVX2 | bit_BMI | bit_BMI2) && has_all(saved, SAVES_YMM)) {
        features |= BASE_CPU_AVX2;
    }
    if (has_all(leaf1_ecx, bit_AES | bit_PCLMUL | bit_SSE4_1)) {
        features |= BASE_CPU_AES;
    }
    if (has_all(leaf7_ecx, bit_VAES | bit_VPCLMULQDQ)) {
        features |= BASE_CPU_VAES;
    }
    if (has_all(leaf1_ecx, bit_SSE4_1) && has_all(leaf7_ebx, bit_SHA)) {
        features |= BASE_CPU_SHA | (vendor == signature_AMD_ebx ? BASE_CPU_FAST_SHA : 0);
    }
    if (has_all(leaf7_ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
        has_all(saved, SAVES_ZMM)) {
        features |= BASE_CPU_AVX512;
    }
    if (has_all(leaf7_ebx, bit_AVX512IFMA | bit_ADX)) {
        features |= BASE_CPU_IFMA;
    }
    return features;
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

static unsigned supported_features(void)
{
    const unsigned long reported = getauxval(AT_HWCAP);

    return BASE_CPU_NEON | (has_all(reported, HWCAP_AES | HWCAP_PMULL) ? BASE_CPU_AES : 0) |
           (has_all(reported, HWCAP_SHA2) ? BASE_CPU_SHA : 0) |
           (has_all(reported, HWCAP_SHA512) ? BASE_CPU_SHA512 : 0);
}
#else
static unsigned supported_features(void)
{
    return 0;
}
#endif

static unsigned features_refused_by(const char *word, size_t len)
{
    for (size_t i = 0; i < KNOWN_COUNT; i++) {
        if (len == 3 + strlen(known[i].name) && memcmp(word, "no-", 3) == 0 &&
            memcmp(word + 3, known[i].name, len - 3) == 0) {
            return known[i].feature;
        }
    }
    return ~0U;
}

static unsigned usable_features(void)
{
    unsigned features = supported_features();

    for (const char *word = base_cpu_setting(); word != NULL && *word != '\0';) {
        const char *comma = strchr(word, ',');

        features &= ~features_refused_by(word, strcspn(word, ","));
        word = comma != NULL ? comma + 1 : NULL;
    }
    for (size_t i = 0; i < KNOWN_COUNT; i++) {
        if (!has_all(features, known[i].needs)) {
            features &= ~known[i].feature;
        }
    }
    return features;
}

unsigned base_cpu_features(void)
{
    /* Threads that race here store the same value. */
    static atomic_uint cache;
    const unsigned filled = 1U << 31;
    unsigned features = atomic_load_explicit(&cache, memory_order_relaxed);

    if (features == 0) {
        features = usable_features() | filled;
        atomic_store_explicit(&cache, features, memory_order_relaxed);
    }
    return features & ~filled;
}

const char *base_cpu_feature_name(unsigned feature)
{
    for (size_t i = 0; i < KNOWN_COUNT; i++) {
        if (known[i].feature == feature) {
            return known[i].name;
        }
    }
    return NULL;
}

bool base_cpu_rounds_to_nearest(void)
{
#ifdef BASE_USES_DOUBLES
    /* Only this mode takes a quarter of a step down and three quarters up. fegetround would need
     * libm, and on x86-64 reads the x87 mode, which our code does not use. */
    volatile double one = 1, quarter_step = 0x1p-54, three_quarters = 0x3p-54;
    return one + quarter_step == 1 && one + three_quarters > 1;
#else
    return true;
#endif
}
