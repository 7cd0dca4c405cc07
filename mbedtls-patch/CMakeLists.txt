set(upstream ${AKETLS_UPSTREAM_DIR})
set(everest ${upstream}/3rdparty/everest)

file(GLOB upstream_sources ${upstream}/library/*.c)
add_library(aketls_upstream OBJECT ${upstream_sources}
  ${everest}/library/everest.c
  ${everest}/library/x25519.c)
set_property(SOURCE ${everest}/library/x25519.c PROPERTY COMPILE_DEFINITIONS
             Hacl_Curve25519_crypto_scalarmult=aketls_hook_x25519)
target_include_directories(aketls_upstream PRIVATE
  ${upstream}/include ${upstream}/library src
  ${everest}/include ${everest}/include/everest ${everest}/include/everest/kremlib)
# The level of upstream's own release build.
target_compile_options(aketls_upstream PRIVATE $<$<CONFIG:Release>:-O2>)

add_library(aketls_glue OBJECT
  src/adapters/gcm_alt.c
  src/adapters/process.c
  src/adapters/sha256_alt.c
  src/adapters/sha512_alt.c
  src/adapters/x25519.c
  src/bcns15/suites.c
  src/issue/issue_certificate.c
  src/issue/issue_crl.c
  src/issue/issuer.c
  src/issue/write_fields.c
  src/issue/write_unsigned.c
  src/pk/encoding.c
  src/pk/key.c
  src/pk/x25519.c
  src/step.c
  src/tls12/certificate_messages.c
  src/tls12/client_hello.c
  src/tls12/key_exchange.c
  src/tls12/resumption.c
  src/tls12/server_hello.c
  src/tls12/step.c
  src/tls13/client.c
  src/tls13/hello.c
  src/tls13/key_schedule.c
  src/tls13/keys.c
  src/tls13/server.c
  src/tls13/step.c
  src/trust/certificate.c
  src/trust/constraints.c
  src/trust/crl.c
  src/trust/der_reader.c
  src/trust/digest_map.c
  src/trust/fingerprint_line.c
  src/trust/flaws.c
  src/trust/lineage.c
  src/trust/list_index.c
  src/trust/names.c
  src/trust/path.c
  src/trust/policy.c
  src/trust/reencode.c
  src/trust/revocation.c
  src/trust/signature.c
  src/trust/signature_cache.c
  src/trust/verify.c
  src/wire/buffers.c
  src/wire/verdict.c
  src/wire/exchange.c
  src/wire/failure.c
  src/wire/failure_text.c
  src/wire/framing_in.c
  src/wire/framing_out.c
  src/wire/handshake.c
  src/wire/offer.c
  src/wire/session.c)
include(parts.cmake)
aketls_own_code(aketls_glue)
target_include_directories(aketls_glue PRIVATE include src)
target_include_directories(aketls_glue SYSTEM PRIVATE ${upstream}/include ${upstream}/library)
target_link_libraries(aketls_glue PRIVATE aketls_ake aketls_base)

add_library(aketls_tls STATIC
  $<TARGET_OBJECTS:aketls_upstream>
  $<TARGET_OBJECTS:aketls_glue>
  $<TARGET_OBJECTS:aketls_ake>
  $<TARGET_OBJECTS:aketls_gauss_ct>
  $<TARGET_OBJECTS:aketls_base>
  $<TARGET_OBJECTS:aketls_x25519>)
add_library(aketls::tls ALIAS aketls_tls)
set_target_properties(aketls_tls PROPERTIES
  OUTPUT_NAME aketls
  EXPORT_NAME tls
  AKETLS_UPSTREAM_VERSION ${AKETLS_MBEDTLS_VERSION}
  # Holds mbedtls/, psa/ and everest/, which are installed together.
  AKETLS_UPSTREAM_INCLUDE_DIR ${upstream}/include)
target_include_directories(aketls_tls PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
if(NOT PROJECT_IS_TOP_LEVEL)
  # As after an installation. Our own targets ask for these headers when they need them.
  target_include_directories(aketls_tls INTERFACE ${PROJECT_SOURCE_DIR}/ake/include)
endif()
target_include_directories(aketls_tls SYSTEM PUBLIC $<BUILD_INTERFACE:${upstream}/include>)
target_link_libraries(aketls_tls PUBLIC ${AKETLS_THREADS})
if(AKETLS_PAPER_SETS)
  target_sources(aketls_tls PRIVATE $<TARGET_OBJECTS:aketls_gauss_any>)
  target_link_libraries(aketls_tls PUBLIC aketls::mpfr m)
endif()

if(AKETLS_BUILD_TESTS)
  add_subdirectory(tests)
endif()
