/* Every kernel of this layer, and the CPU features that select it. dispatch.h explains the form. */
#ifndef BASE_KERNEL_TABLE_H
#define BASE_KERNEL_TABLE_H

#include "aes/aes_kernels.h"
#include "dispatch.h"
#include "sha2/sha256_kernels.h"
#include "sha2/sha512_kernels.h"
#include "x25519/x25519_kernels.h"

#ifdef BASE_HAS_LIB25519
#define WITH_LIB25519(needs, kernel) ON_X86_64(needs, kernel)
#else
#define WITH_LIB25519(needs, kernel) KERNEL_ABSENT
#endif

/* clang-format off */
KERNEL_SLOT(sha256_blocks_fn, sha256_blocks_kernel, base_sha256_blocks_portable,
            ON_X86_64(BASE_CPU_AVX2, base_sha256_blocks_avx2),
            ON_X86_64(BASE_CPU_AVX512, base_sha256_blocks_avx512),
            ON_X86_64(BASE_CPU_SHA, base_sha256_blocks_shani),
            ON_X86_64(BASE_CPU_SHA | BASE_CPU_AVX512, base_sha256_blocks_shani_avx512),
            ON_X86_64(BASE_CPU_FAST_SHA, base_sha256_blocks_shani),
            ON_AARCH64(BASE_CPU_SHA, base_sha256_blocks_armv8))

KERNEL_SLOT(sha256_streams_fn, sha256_streams_kernel, base_sha256_streams_in_turn,
            ON_X86_64(BASE_CPU_AVX2, base_sha256_streams_avx2),
            ON_X86_64(BASE_CPU_AVX512, base_sha256_streams_avx512),
            ON_X86_64(BASE_CPU_SHA, base_sha256_streams_shani),
            ON_X86_64(BASE_CPU_SHA | BASE_CPU_AVX512, base_sha256_streams_shani_avx512),
            ON_X86_64(BASE_CPU_FAST_SHA, base_sha256_streams_shani),
            ON_AARCH64(BASE_CPU_NEON, base_sha256_streams_neon),
            ON_AARCH64(BASE_CPU_SHA, base_sha256_streams_in_turn))

KERNEL_SLOT(sha512_blocks_fn, sha512_blocks_kernel, base_sha512_blocks_portable,
            ON_X86_64(BASE_CPU_AVX2, base_sha512_blocks_avx2),
            ON_X86_64(BASE_CPU_AVX512, base_sha512_blocks_avx512),
            ON_AARCH64(BASE_CPU_SHA512, base_sha512_blocks_armv8))

KERNEL_SLOT(sha512_four_fn, sha512_four_kernel, base_sha512_four_in_turn,
            ON_X86_64(BASE_CPU_AVX2, base_sha512_four_avx2),
            ON_X86_64(BASE_CPU_AVX512, base_sha512_four_avx512))

KERNEL_SLOT(stream_fn, chacha20_kernel, base_chacha20_portable,
            ON_X86_64(BASE_CPU_AVX2, base_chacha20_avx2),
            ON_X86_64(BASE_CPU_AVX512, base_chacha20_avx512))

/* In the next three, NULL sends the caller to another cipher. On CPUs with AVX-512 and no VAES,
 * sixteen lanes of ChaCha20 need fewer cycles than the AES unit. */
KERNEL_SLOT(stream_fn, aes_stream_kernel, NULL,
            ON_X86_64(BASE_CPU_AES, base_aes_stream_aesni),
            ON_X86_64(BASE_CPU_AVX512, NULL),
            ON_X86_64(BASE_CPU_VAES, base_aes_stream_vaes),
            ON_X86_64(BASE_CPU_VAES | BASE_CPU_AVX512, base_aes_stream_vaes512),
            ON_AARCH64(BASE_CPU_AES, base_aes_stream_armv8))

KERNEL_SLOT(aes_expand_fn, aes_expand_kernel, NULL,
            ON_X86_64(BASE_CPU_AES, base_aes_expand_aesni),
            ON_AARCH64(BASE_CPU_AES, base_aes_expand_armv8))

KERNEL_SLOT(aes_ctr32_fn, aes_ctr32_kernel, NULL,
            ON_X86_64(BASE_CPU_AES, base_aes_ctr32_aesni),
            ON_X86_64(BASE_CPU_VAES, base_aes_ctr32_vaes),
            ON_AARCH64(BASE_CPU_AES, base_aes_ctr32_armv8))

KERNEL_SLOT(ghash_fn, ghash_kernel, base_ghash_portable,
            ON_X86_64(BASE_CPU_AES, base_ghash_aesni),
            ON_X86_64(BASE_CPU_VAES, base_ghash_vaes),
            ON_AARCH64(BASE_CPU_AES, base_ghash_armv8))

KERNEL_SLOT(x25519_public_fn, x25519_public_kernel, base_x25519_public_everest,
            WITH_LIB25519(BASE_CPU_AVX2, base_x25519_public_lib25519))

KERNEL_SLOT(x25519_agree_fn, x25519_agree_kernel, base_x25519_agree_everest,
            WITH_LIB25519(BASE_CPU_AVX2, base_x25519_agree_lib25519),
            WITH_LIB25519(BASE_CPU_IFMA, base_x25519_agree_lib25519_ifma))
/* clang-format on */

#endif
