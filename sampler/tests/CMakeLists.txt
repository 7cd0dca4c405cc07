find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_library(MPFR_LIBRARY mpfr REQUIRED)

# Statistical tests for any sampler of a centred discrete Gaussian.
add_library(aketls_statistics STATIC EXCLUDE_FROM_ALL statistics.cpp)
aketls_own_code(aketls_statistics)
target_include_directories(aketls_statistics PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

aketls_gtest(base_test
  SOURCES platform_test.cpp sha256_test.cpp stream_test.cpp
  LIBRARIES aketls_base OpenSSL::Crypto)
# These reach the kernels that neither the tuned nor the portable run chooses.
foreach(setting no-vaes no-aes no-avx2,no-sha no-such-word)
  add_test(NAME base_test.${setting} COMMAND base_test)
  set_tests_properties(base_test.${setting} PROPERTIES ENVIRONMENT AKETLS_CPU=${setting})
endforeach()

aketls_gtest(gauss_ct_test
  SOURCES narrow_test.cpp sampling_test.cpp wide_exact_test.cpp wide_test.cpp
  LIBRARIES aketls_gauss_ct aketls_base aketls_statistics ${MPFR_LIBRARY})

aketls_generated_file_test(sampler/tools/make_tables.py sampler/ct/tables.c)
