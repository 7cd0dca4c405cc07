# An object library, which ends up inside libaketls.a. It needs only libc and pthreads.

add_library(aketls_base OBJECT
  cpu.c
  wipe.c
  gcm/gcm.c
  gcm/ghash.c
  sha2/hmac.c
  sha2/sha256.c
  sha2/sha256_portable.c
  sha2/sha384.c
  sha2/sha512_portable.c
  stream/chacha20.c
  stream/stream.c)
aketls_kernels(aketls_base X86_64 AVX2
  SOURCES sha2/sha256_avx2.c sha2/sha512_avx2.c stream/chacha20_avx2.c)
aketls_kernels(aketls_base X86_64 AVX512
  SOURCES sha2/sha256_avx512.c sha2/sha512_avx512.c stream/chacha20_avx512.c)
aketls_kernels(aketls_base X86_64 AES SOURCES aes/aesni.c)
aketls_kernels(aketls_base X86_64 VAES SOURCES aes/vaes.c)
aketls_kernels(aketls_base X86_64 VAES AVX512 SOURCES aes/vaes512.c)
aketls_kernels(aketls_base X86_64 SHA SOURCES sha2/sha256_shani.c)
aketls_kernels(aketls_base X86_64 SHA AVX512 SOURCES sha2/sha256_shani_avx512.c)
aketls_kernels(aketls_base AARCH64 NEON SOURCES sha2/sha256_neon.c)
aketls_kernels(aketls_base AARCH64 AES SOURCES aes/armv8.c)
aketls_kernels(aketls_base AARCH64 SHA SOURCES sha2/sha256_armv8.c)
aketls_kernels(aketls_base AARCH64 SHA512 SOURCES sha2/sha512_armv8.c)
aketls_own_code(aketls_base)
target_include_directories(aketls_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
if(NOT AKETLS_NO_OS)
  target_sources(aketls_base PRIVATE platform_posix.c)
  target_link_libraries(aketls_base PUBLIC Threads::Threads)
endif()

add_subdirectory(x25519)

if(AKETLS_BUILD_TESTS)
  add_subdirectory(tests)
endif()
