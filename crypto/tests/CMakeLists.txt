find_package(OpenSSL REQUIRED COMPONENTS Crypto)

aketls_gtest(base_test EVERY_TIER
  SOURCES platform_test.cpp sha256_test.cpp sha384_test.cpp stream_test.cpp x25519_test.cpp
  LIBRARIES aketls_base OpenSSL::Crypto)
foreach(setting no-ifma no-such-word)
  add_test(NAME base_test.${setting} COMMAND base_test --gtest_filter=Cpu.*)
  set_tests_properties(base_test.${setting} PROPERTIES ENVIRONMENT AKETLS_CPU=${setting})
endforeach()

get_target_property(has_lib25519 aketls_x25519 AKETLS_LIB25519_LICENSE)
if(has_lib25519)
  add_test(NAME ladder_bounds COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/ladder_bounds.py
                                      ${PROJECT_BINARY_DIR}/lib25519/nPbatch_ifma)
endif()
