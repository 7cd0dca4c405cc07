target_sources(aketls_ake PRIVATE exchange.c poly.c reconcile.c)

if(AKETLS_BUILD_TESTS)
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  find_library(AKETLS_NTL_LIBRARY ntl REQUIRED)
  aketls_gtest(bcns15_test
    SOURCES tests/exchange_test.cpp tests/oracle.cpp tests/reconcile_test.cpp
    LIBRARIES aketls_ake aketls_gauss_ct aketls_base ${AKETLS_NTL_LIBRARY} OpenSSL::Crypto)
  target_include_directories(bcns15_test PRIVATE ..)
  target_compile_definitions(bcns15_test PRIVATE
    FROZEN_VECTORS="${PROJECT_SOURCE_DIR}/tests/compat/bcns15-vectors.txt")
  # exchange_test.cpp takes the product's calls to these.
  target_link_options(bcns15_test PRIVATE LINKER:--wrap=gauss_ct_bcns15,--wrap=ake15_noise_uniform)
endif()
