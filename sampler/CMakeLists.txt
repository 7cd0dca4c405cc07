# The constant-time samplers, which end up inside libaketls.a. They need only libc.

add_library(aketls_gauss_ct OBJECT
  fixed/narrow.c fixed/samplers.c fixed/tables.c fixed/wide.c fixed/wide_integer.c)
aketls_kernels(aketls_gauss_ct X86_64 AVX2 SOURCES fixed/narrow_avx2.c fixed/wide_avx2.c)
aketls_kernels(aketls_gauss_ct X86_64 AVX512 SOURCES fixed/wide_avx512.c)
aketls_kernels(aketls_gauss_ct X86_64 VAES AVX512 SOURCES fixed/wide_vaes512.c)
aketls_kernels(aketls_gauss_ct AARCH64 NEON SOURCES fixed/wide_neon.c)
aketls_own_code(aketls_gauss_ct)
target_include_directories(aketls_gauss_ct PUBLIC . include)
target_link_libraries(aketls_gauss_ct PUBLIC aketls_base)

# The samplers for any width: libaketls-gauss.a. The paper's sets put them in libaketls.a too.

if(NOT TARGET aketls::mpfr OR AKETLS_NO_OS)
  return()
endif()

add_library(aketls_gauss_any OBJECT
  any/curve.c
  any/registry.c
  any/sampler.c
  any/sigma.c
  any/source.c
  any/validate.c
  any/methods/bernoulli.c
  any/methods/bernoulli_coins.c
  any/methods/cdt.c
  any/methods/convolution.c
  any/methods/convolution_plan.c
  any/methods/convolution_scan.c
  any/methods/discrete_ziggurat.c
  any/methods/discrete_ziggurat_partition.c
  any/methods/knuth_yao.c
  any/methods/knuth_yao_tree.c
  any/methods/rejection.c
  any/methods/tails.c
  any/methods/weights.c
  any/methods/ziggurat.c
  any/methods/ziggurat_rounded.c
  any/methods/ziggurat_rounded_tables.c
  any/methods/ziggurat_strips.c
  any/methods/ziggurat_table.c)
aketls_kernels(aketls_gauss_any X86_64 AVX2
  SOURCES any/methods/convolution_scan_avx2.c any/methods/ziggurat_avx2.c)
aketls_own_code(aketls_gauss_any)
target_include_directories(aketls_gauss_any PRIVATE . include ../crypto)
target_link_libraries(aketls_gauss_any PRIVATE aketls::mpfr)

add_library(aketls_gauss STATIC $<TARGET_OBJECTS:aketls_gauss_any> $<TARGET_OBJECTS:aketls_base>)
add_library(aketls::gauss ALIAS aketls_gauss)
set_target_properties(aketls_gauss PROPERTIES OUTPUT_NAME aketls-gauss)
target_include_directories(aketls_gauss PUBLIC include)
target_link_libraries(aketls_gauss PUBLIC aketls::mpfr m Threads::Threads)

# The same as a shared library, for other languages. It exports only what gauss.h declares, and the two
# files that define those functions are compiled again to make them visible. A new field in
# gauss_config needs a new SOVERSION.
option(AKETLS_SHARED_GAUSS "Build libaketls-gauss.so.0 too" ${AKETLS_INSTALL})
get_property(can_share GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(AKETLS_SHARED_GAUSS AND can_share)
  add_library(aketls_gauss_shared SHARED any/registry.c any/sampler.c $<TARGET_OBJECTS:aketls_base>
    "$<FILTER:$<TARGET_OBJECTS:aketls_gauss_any>,EXCLUDE,/any/(registry|sampler)[.]c[.]>")
  aketls_own_code(aketls_gauss_shared)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/any/exports.map)
  set_target_properties(aketls_gauss_shared PROPERTIES
    OUTPUT_NAME aketls-gauss SOVERSION 0 C_VISIBILITY_PRESET default LINK_DEPENDS ${exports})
  target_include_directories(aketls_gauss_shared PRIVATE . include ../crypto)
  target_link_libraries(aketls_gauss_shared PRIVATE aketls::mpfr m Threads::Threads)
  target_link_options(aketls_gauss_shared PRIVATE LINKER:--version-script=${exports})
endif()

# Statistical tests of samples, for aketls-lab and for our own tests.
if(AKETLS_BUILD_PROGRAMS OR AKETLS_BUILD_TESTS)
  add_library(aketls_statistics STATIC EXCLUDE_FROM_ALL
    statistics/examination.cpp statistics/statistics.cpp)
  aketls_own_code(aketls_statistics)
  target_include_directories(aketls_statistics PUBLIC statistics)
endif()

if(AKETLS_BUILD_PROGRAMS)
  add_subdirectory(rtl)
endif()
if(AKETLS_BUILD_TESTS)
  add_subdirectory(tests)
endif()
