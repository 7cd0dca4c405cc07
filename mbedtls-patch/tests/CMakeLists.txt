# Identities and an in-memory connection, for any test of the library.
add_library(aketls_tls_test_support STATIC EXCLUDE_FROM_ALL
  support/identity.cpp support/pair.cpp support/scenario.cpp support/tls13.cpp)
aketls_own_code(aketls_tls_test_support)
target_include_directories(aketls_tls_test_support PUBLIC .)
target_link_libraries(aketls_tls_test_support PUBLIC aketls::tls)
target_compile_options(aketls_tls_test_support PRIVATE $<$<CONFIG:Release>:-O1>)

find_package(OpenSSL REQUIRED)
aketls_gtest(tls_test
  SOURCES authentication_test.cpp bad_message_test.cpp buffers_test.cpp handshake_test.cpp
          hybrid_test.cpp identity_test.cpp
          key_schedule_test.cpp large_message_test.cpp negotiation_test.cpp pin_index_test.cpp
          resumption_test.cpp sets_test.cpp trust_test.cpp
  LIBRARIES aketls_tls_test_support OpenSSL::Crypto)
target_include_directories(tls_test PRIVATE ${PROJECT_SOURCE_DIR}/ake/include)
# large_message_test.cpp watches the library's allocations.
target_link_options(tls_test PRIVATE LINKER:--wrap=calloc LINKER:--wrap=free)

aketls_gtest(tls_chain_test
  SOURCES chain_rules_test.cpp chain_work_test.cpp openssl_verdict_test.cpp support/hierarchy.cpp
  LIBRARIES aketls_tls_test_support OpenSSL::Crypto)
# chain_work_test.cpp counts signature checks and moves the clock.
target_link_options(tls_chain_test PRIVATE LINKER:--wrap=mbedtls_pk_verify_ext LINKER:--wrap=time)

aketls_gtest(tls13_test SOURCES tls13_message_test.cpp tls13_test.cpp
  LIBRARIES aketls_tls_test_support)
target_include_directories(tls13_test PRIVATE ../src ${PROJECT_SOURCE_DIR}/crypto)

aketls_gtest(tls_sweep_test
  SOURCES failure_sweep_test.cpp state_machine_test.cpp support/heap_watch.cpp
  LIBRARIES aketls_tls_test_support)
target_include_directories(tls_sweep_test PRIVATE
  ${PROJECT_SOURCE_DIR}/ake ${PROJECT_SOURCE_DIR}/ake/include
  ${PROJECT_SOURCE_DIR}/crypto ${PROJECT_SOURCE_DIR}/sampler/include)
# heap_watch.cpp takes the library's calls to these.
foreach(name malloc calloc aligned_alloc free ake15_h2 ake15_public_key_free base_wipe_and_free
             mbedtls_platform_zeroize mbedtls_zeroize_and_free)
  target_link_options(tls_sweep_test PRIVATE LINKER:--wrap=${name})
endforeach()

aketls_gtest(tls_library_test SOURCES library_test.cpp LIBRARIES aketls_tls_test_support)
if(AKETLS_SANITIZE STREQUAL thread)
  add_test(NAME tls_library_test.planted_race COMMAND tls_library_test
           --gtest_also_run_disabled_tests --gtest_filter=*PlantedRace)
  set_tests_properties(tls_library_test.planted_race PROPERTIES
    PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race.*aketls_ssl_conf_weak_sets")
endif()

aketls_gtest(tls_ca_test SOURCES ca_test.cpp LIBRARIES aketls_tls_test_support)

aketls_gtest(tls_bcns15_test SOURCES bcns15_test.cpp LIBRARIES aketls_tls_test_support)
target_include_directories(tls_bcns15_test PRIVATE ${PROJECT_SOURCE_DIR}/ake/include)
target_link_options(tls_bcns15_test PRIVATE LINKER:--wrap=bcns15_finish)

aketls_gtest(gcm_test EVERY_TIER
  SOURCES gcm_test.cpp LIBRARIES aketls_tls_test_support OpenSSL::Crypto)
target_include_directories(gcm_test PRIVATE ${PROJECT_SOURCE_DIR}/crypto)

add_test(NAME tls_refuses_psa_crypto
  COMMAND ${CMAKE_C_COMPILER} -fsyntax-only -DMBEDTLS_USE_PSA_CRYPTO
          -I${AKETLS_UPSTREAM_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/../include/aketls/tls.h)
set_tests_properties(tls_refuses_psa_crypto PROPERTIES
  PASS_REGULAR_EXPRESSION "does not support MBEDTLS_USE_PSA_CRYPTO")

add_test(NAME tls_refuses_ca_callback
  COMMAND ${CMAKE_C_COMPILER} -fsyntax-only -DMBEDTLS_X509_TRUSTED_CERTIFICATE_CALLBACK
          "-I$<JOIN:$<TARGET_PROPERTY:aketls_glue,INCLUDE_DIRECTORIES>,;-I>"
          ${CMAKE_CURRENT_SOURCE_DIR}/../src/wire/verdict.c
  COMMAND_EXPAND_LISTS)
set_tests_properties(tls_refuses_ca_callback PROPERTIES
  PASS_REGULAR_EXPRESSION "does not support MBEDTLS_X509_TRUSTED_CERTIFICATE_CALLBACK")
