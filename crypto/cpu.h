/* What this CPU offers. Kernels are chosen through dispatch.h. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* cmake/Kernels.cmake has the compiler flags for each. */
typedef enum {
    BASE_CPU_AVX2 = 1,      /* with FMA, BMI1, BMI2 and POPCNT */
    BASE_CPU_AES = 2,       /* AES-NI with PCLMULQDQ and SSE4.1; on AArch64, AES with PMULL */
    BASE_CPU_VAES = 4,      /* with VPCLMULQDQ; implies the two above */
    BASE_CPU_SHA = 8,       /* SHA-256: SHA-NI with SSE4.1, or AArch64's instructions */
    BASE_CPU_AVX512 = 16,   /* F, BW, DQ and VL; implies AVX2 */
    BASE_CPU_NEON = 32,     /* every AArch64 */
    BASE_CPU_SHA512 = 64,   /* AArch64's instructions; implies SHA */
    BASE_CPU_IFMA = 128,    /* AVX-512's 52-bit multiplier, with ADX; implies AVX512 */
    BASE_CPU_FAST_SHA = 256 /* AMD's SHA-NI, which AVX-512 only slows down; implies SHA */
} base_cpu_feature;

/* The features that the CPU and the operating system support, and that AKETLS_CPU allows.
 *
 * The environment variable AKETLS_CPU is `portable`, or a comma-separated list of feature names,
 * each after `no-`. An unknown word counts as `portable`. The answer is fixed at the first call.
 * Thread-safe, and cheap enough to ask once a buffer. */
unsigned base_cpu_features(void);

/* Whether all of `features` are usable. */
static inline bool base_cpu_has(unsigned features)
{
    return (base_cpu_features() & features) == features;
}

/* Such as "avx2", or NULL if `feature` is not one of the above. */
const char *base_cpu_feature_name(unsigned feature);

/* Only these targets put secrets in doubles. Elsewhere doubles may be emulated with branches, or
 * held in wider registers. */
#if defined(__x86_64__) || defined(__aarch64__)
#define BASE_USES_DOUBLES
#endif

/* Whether this thread rounds doubles to nearest, as all our floating-point kernels assume. True
 * where there are none. */
bool base_cpu_rounds_to_nearest(void);

#ifdef __cplusplus
}
#endif
#endif
