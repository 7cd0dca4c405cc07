# Object libraries, which end up inside libaketls.a. They need only libc and pthreads.

add_library(aketls_base OBJECT
  base/chacha20.c base/cpu.c base/sha256.c base/sha256_portable.c base/sha384.c
  base/sha512_portable.c base/stream.c base/wipe.c)
aketls_x86_sources(aketls_base FLAGS -mavx2 SOURCES base/chacha20_avx2.c)
aketls_x86_sources(aketls_base FLAGS -mavx2 -mbmi2 SOURCES base/sha512_avx2.c)
aketls_x86_sources(aketls_base FLAGS -maes -msse4.1 SOURCES base/aes256_aesni.c)
aketls_x86_sources(aketls_base FLAGS -maes -mvaes -mavx2 SOURCES base/aes256_vaes.c)
aketls_x86_sources(aketls_base FLAGS -msha -msse4.1 SOURCES base/sha256_shani.c)
aketls_own_code(aketls_base)
target_include_directories(aketls_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(aketls_base PUBLIC Threads::Threads)

add_library(aketls_gauss_ct OBJECT ct/narrow.c ct/samplers.c ct/tables.c ct/wide.c)
aketls_x86_sources(aketls_gauss_ct FLAGS -mavx2 -mpopcnt SOURCES ct/narrow_avx2.c ct/wide_avx2.c)
aketls_own_code(aketls_gauss_ct)
target_include_directories(aketls_gauss_ct PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_link_libraries(aketls_gauss_ct PUBLIC aketls_base)

# The samplers for any width: libaketls-gauss.a. The paper's sets put them in libaketls.a too.

if(NOT TARGET aketls::mpfr)
  return()
endif()

add_library(aketls_gauss_any OBJECT
  core/curve.c core/registry.c core/sampler.c core/sigma.c core/source.c core/validate.c
  methods/bernoulli.c methods/bernoulli_coins.c methods/cdt.c methods/convolution.c
  methods/convolution_plan.c methods/convolution_scan.c methods/discrete_ziggurat.c
  methods/discrete_ziggurat_partition.c methods/knuth_yao.c methods/knuth_yao_tree.c
  methods/rejection.c methods/tails.c methods/weights.c methods/ziggurat.c
  methods/ziggurat_rounded.c methods/ziggurat_rounded_tables.c methods/ziggurat_strips.c
  methods/ziggurat_table.c)
aketls_x86_sources(aketls_gauss_any FLAGS -mavx2
  SOURCES methods/convolution_scan_avx2.c methods/ziggurat_avx2.c)
aketls_own_code(aketls_gauss_any)
target_include_directories(aketls_gauss_any PRIVATE . include)
target_link_libraries(aketls_gauss_any PRIVATE aketls::mpfr)

add_library(aketls_gauss STATIC $<TARGET_OBJECTS:aketls_gauss_any> $<TARGET_OBJECTS:aketls_base>)
add_library(aketls::gauss ALIAS aketls_gauss)
set_target_properties(aketls_gauss PROPERTIES OUTPUT_NAME aketls-gauss)
target_include_directories(aketls_gauss PUBLIC include)
target_link_libraries(aketls_gauss PUBLIC aketls::mpfr m Threads::Threads)

# Statistical tests of samples, for aketls-lab and for our own tests.
if(AKETLS_BUILD_PROGRAMS OR AKETLS_BUILD_TESTS)
  add_library(aketls_statistics STATIC EXCLUDE_FROM_ALL
    statistics/examination.cpp statistics/statistics.cpp)
  aketls_own_code(aketls_statistics)
  target_include_directories(aketls_statistics PUBLIC statistics)
endif()

if(AKETLS_BUILD_TESTS)
  add_subdirectory(tests)
endif()
