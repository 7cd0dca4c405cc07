include(upstream.cmake)

set(upstream ${AKETLS_UPSTREAM_DIR})
set(everest ${upstream}/3rdparty/everest)

file(GLOB upstream_sources ${upstream}/library/*.c)
add_library(aketls_upstream OBJECT ${upstream_sources}
  ${everest}/library/everest.c
  ${everest}/library/x25519.c
  ${everest}/library/Hacl_Curve25519_joined.c)
target_include_directories(aketls_upstream PRIVATE
  ${upstream}/include ${upstream}/library src
  ${everest}/include ${everest}/include/everest ${everest}/include/everest/kremlib)
# The level of upstream's own release build.
target_compile_options(aketls_upstream PRIVATE $<$<CONFIG:Release>:-O2>)

add_library(aketls_glue OBJECT
  src/bcns15/suites.c
  src/gcm/gcm.c
  src/gcm/ghash.c
  src/pk/encoding.c
  src/pk/key.c
  src/pk/x25519.c
  src/process.c
  src/sha256_alt.c
  src/sha512_alt.c
  src/ssl/certificate_messages.c
  src/ssl/client_hello.c
  src/ssl/failure.c
  src/ssl/failure_text.c
  src/ssl/framing_in.c
  src/ssl/framing_out.c
  src/ssl/handshake.c
  src/ssl/hybrid.c
  src/ssl/key_exchange.c
  src/ssl/resumption.c
  src/ssl/server_hello.c
  src/ssl/step.c
  src/ssl/verify.c
  src/ssl/verify_peer.c
  src/x509/certificate.c
  src/x509/issue_certificate.c
  src/x509/issue_crl.c
  src/x509/issued_by.c
  src/x509/issuer.c
  src/x509/write_fields.c
  src/x509/digest_map.c
  src/x509/fingerprint_line.c
  src/x509/list_index.c
  src/x509/policy.c
  src/x509/reencode.c
  src/x509/write_unsigned.c)
aketls_x86_sources(aketls_glue FLAGS -maes -mpclmul -msse4.1 SOURCES src/gcm/kernels_aesni.c)
aketls_x86_sources(aketls_glue FLAGS -maes -mpclmul -mvaes -mvpclmulqdq -mavx2
                   SOURCES src/gcm/kernels_vaes.c)
aketls_own_code(aketls_glue)
target_include_directories(aketls_glue PRIVATE include src)
target_include_directories(aketls_glue SYSTEM PRIVATE ${upstream}/include ${upstream}/library)
target_link_libraries(aketls_glue PRIVATE aketls_ake aketls_base)

add_library(aketls_tls STATIC
  $<TARGET_OBJECTS:aketls_upstream>
  $<TARGET_OBJECTS:aketls_glue>
  $<TARGET_OBJECTS:aketls_ake>
  $<TARGET_OBJECTS:aketls_gauss_ct>
  $<TARGET_OBJECTS:aketls_base>)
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
target_link_libraries(aketls_tls PUBLIC Threads::Threads)
if(AKETLS_PAPER_SETS)
  target_sources(aketls_tls PRIVATE $<TARGET_OBJECTS:aketls_gauss_any>)
  target_link_libraries(aketls_tls PUBLIC aketls::mpfr m)
endif()

if(AKETLS_BUILD_TESTS)
  add_subdirectory(tests)
endif()
