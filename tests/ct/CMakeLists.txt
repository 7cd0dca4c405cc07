aketls_test_program(ct_exchange SOURCES exchange.c
                    LIBRARIES aketls_ake aketls_gauss_ct aketls_base)
aketls_test_program(ct_bcns15 SOURCES bcns15.c LIBRARIES aketls_ake aketls_gauss_ct aketls_base)
aketls_test_program(ct_sampler SOURCES sampler.c LIBRARIES aketls::gauss)
aketls_test_program(ct_tls SOURCES tls.cpp LIBRARIES aketls_base)
target_include_directories(ct_tls PRIVATE
  $<TARGET_PROPERTY:aketls_tls_test_support,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(ct_tls SYSTEM PRIVATE
  $<TARGET_PROPERTY:aketls_tls,AKETLS_UPSTREAM_INCLUDE_DIR>)
target_link_options(ct_tls PRIVATE
  LINKER:--wrap=mbedtls_gcm_crypt_and_tag,--wrap=mbedtls_gcm_auth_decrypt
  LINKER:--wrap=mbedtls_ct_memcmp,--wrap=mbedtls_aesni_has_support)
find_library(AKETLS_ZYDIS_LIBRARY Zydis)
if(AKETLS_ARCHITECTURE STREQUAL X86_64 AND AKETLS_ZYDIS_LIBRARY)
  # Only the `ct` preset can run it. Other builds define it for the linter.
  add_executable(ct_steps EXCLUDE_FROM_ALL steps.c trace.c)
  aketls_own_code(ct_steps)
  set_target_properties(ct_steps PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(ct_steps PRIVATE ${PROJECT_SOURCE_DIR}/ake)
  target_compile_definitions(ct_steps PRIVATE _GNU_SOURCE)
  target_link_libraries(ct_steps PRIVATE aketls_ake aketls_gauss_ct aketls_base
                        ${AKETLS_ZYDIS_LIBRARY} ${CMAKE_DL_LIBS})
  target_link_options(ct_steps PRIVATE LINKER:--wrap=base_allocate,--wrap=base_free,-z,now)
endif()
add_library(ct_planted_division OBJECT EXCLUDE_FROM_ALL planted_division.c)
target_link_libraries(ct_planted_division PRIVATE aketls_base)

if(NOT AKETLS_CT_CHECK)
  target_link_libraries(ct_tls PRIVATE aketls_tls_test_support)
  return()
endif()

# Mbed TLS has no marks, so ct_tls takes it from the release build in build/, but for these files.
# pem.supp needs the line information of base64.c.
set(AKETLS_CT_UPSTREAM "base64[.]c" CACHE STRING "Pattern of upstream files to compile again")
get_target_property(upstream_sources aketls_upstream SOURCES)
list(FILTER upstream_sources INCLUDE REGEX "/(${AKETLS_CT_UPSTREAM})$")
add_library(ct_upstream OBJECT EXCLUDE_FROM_ALL ${upstream_sources})
target_include_directories(ct_upstream PRIVATE
  $<TARGET_PROPERTY:aketls_upstream,INCLUDE_DIRECTORIES>)
set(release ${PROJECT_SOURCE_DIR}/build/mbedtls-patch)
target_link_libraries(ct_tls PRIVATE ct_upstream aketls_glue aketls_ake aketls_gauss_ct
                      ${release}/tests/libaketls_tls_test_support.a ${release}/libaketls.a)

add_custom_target(ct_programs DEPENDS ct_bcns15 ct_exchange ct_planted_division ct_sampler ct_tls)

set(scan python3 ${CMAKE_CURRENT_SOURCE_DIR}/scan_divisions.py)
add_test(NAME ct_divisions COMMAND_EXPAND_LISTS COMMAND ${scan}
  $<TARGET_OBJECTS:aketls_base> $<TARGET_OBJECTS:aketls_gauss_ct> $<TARGET_OBJECTS:aketls_ake>
  $<TARGET_OBJECTS:aketls_x25519> $<TARGET_OBJECTS:aketls_glue> $<TARGET_OBJECTS:ct_upstream>
  "$<FILTER:$<TARGET_OBJECTS:aketls_gauss_any>,INCLUDE,/(source|convolution[a-z0-9_]*)[.]c>")
add_test(NAME ct_divisions.planted COMMAND ${scan} $<TARGET_OBJECTS:ct_planted_division>)
set_tests_properties(ct_divisions.planted PROPERTIES PASS_REGULAR_EXPRESSION
  "planted_call: .*planted_float: .*planted_libm: .*planted_word: ")
set_tests_properties(ct_divisions ct_divisions.planted PROPERTIES LABELS ct)

find_program(VALGRIND valgrind REQUIRED)

# Runs a program under Valgrind on one back end. It must be clean, or else be caught in CAUGHT_IN.
function(aketls_ct_test program cpu)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "CAUGHT_IN" "")
  string(JOIN . test ${program} ${cpu} ${arg_UNPARSED_ARGUMENTS})
  add_test(NAME ${test} COMMAND ${VALGRIND} --quiet --error-exitcode=9
    $<IF:$<BOOL:${arg_CAUGHT_IN}>,--exit-on-first-error=yes,--exit-on-first-error=no>
    --suppressions=${CMAKE_CURRENT_SOURCE_DIR}/pem.supp
    $<TARGET_FILE:${program}> ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(${test} PROPERTIES LABELS ct)
  if(NOT cpu STREQUAL tuned)
    set_tests_properties(${test} PROPERTIES ENVIRONMENT AKETLS_CPU=${cpu})
  endif()
  if(arg_CAUGHT_IN)
    set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION
                         "uninitialised value[^\n]*\n[^\n]*${arg_CAUGHT_IN}")
  endif()
endfunction()

foreach(set ake2048 ake4096)
  # `no-aes` keeps the vector kernels and swaps AES for ChaCha20.
  foreach(cpu tuned no-aes portable)
    aketls_ct_test(ct_exchange ${cpu} no-leak ${set})
  endforeach()
  foreach(cpu tuned portable)
    foreach(leak private-key initiator-key responder-key)
      aketls_ct_test(ct_exchange ${cpu} ${leak} ${set} CAUGHT_IN leak_by_)
    endforeach()
  endforeach()
endforeach()

foreach(cpu tuned portable)
  aketls_ct_test(ct_exchange ${cpu} compact-initiator-key ake2048 CAUGHT_IN leak_by_)
  aketls_ct_test(ct_exchange ${cpu} compact-responder-key ake2048 CAUGHT_IN leak_by_)
  aketls_ct_test(ct_bcns15 ${cpu} no-leak)
  aketls_ct_test(ct_bcns15 ${cpu} initiator-key CAUGHT_IN leak_by_)
  aketls_ct_test(ct_bcns15 ${cpu} responder-key CAUGHT_IN leak_by_)
  aketls_ct_test(ct_sampler ${cpu} convolution)
  aketls_ct_test(ct_sampler ${cpu} cdt CAUGHT_IN cdt[.]c)
endforeach()

# Each back end meets both sets and the hybrid.
aketls_ct_test(ct_tls tuned no-leak ake2048)
aketls_ct_test(ct_tls tuned no-leak ake4096-hybrid)
aketls_ct_test(ct_tls tuned no-leak bcns15)
aketls_ct_test(ct_tls portable no-leak ake2048-hybrid)
aketls_ct_test(ct_tls portable no-leak ake4096)
aketls_ct_test(ct_tls tuned no-leak ake2048-hybrid-tls13)
aketls_ct_test(ct_tls portable no-leak ake2048-tls13)
foreach(leak client-master server-master)
  aketls_ct_test(ct_tls tuned ${leak} ake2048-tls13 CAUGHT_IN leak_by_)
endforeach()
foreach(leak der last-byte pem client-master server-master)
  aketls_ct_test(ct_tls tuned ${leak} ake2048-hybrid CAUGHT_IN leak_by_)
endforeach()
if(AKETLS_ARCHITECTURE STREQUAL X86_64)
  aketls_ct_test(ct_tls portable table-aes ake2048 CAUGHT_IN mbedtls_aes_setkey_enc)
endif()

if(NOT AKETLS_ARCHITECTURE STREQUAL X86_64)
  return()
elseif(NOT TARGET ct_steps)
  message(FATAL_ERROR "The constant-time check needs Zydis (on Debian, libzydis-dev)")
endif()
add_dependencies(ct_programs ct_steps)

# Single-steps on one tier. The runs must agree, or else differ in what CAUGHT names.
function(aketls_steps_test tier leak subject)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "CAUGHT;LABEL" "")
  set(test ct_steps.${tier}.${leak}.${subject})
  add_test(NAME ${test} COMMAND ct_steps ${leak} ${subject})
  set_tests_properties(${test} PROPERTIES LABELS "ct;${arg_LABEL}")
  if(NOT tier STREQUAL tuned)
    set_tests_properties(${test} PROPERTIES ENVIRONMENT AKETLS_CPU=${tier})
  endif()
  if(arg_CAUGHT)
    set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${arg_CAUGHT} depends on")
  endif()
endfunction()

# Valgrind sees the tiers below these.
aketls_steps_test(tuned no-leak primitives)
if(no-fast-sha IN_LIST AKETLS_MIDDLE_TIERS)
  aketls_steps_test(no-fast-sha no-leak primitives)
endif()
aketls_steps_test(no-sha,no-vaes no-leak primitives)
aketls_steps_test(tuned no-leak curve)
aketls_steps_test(tuned no-leak ring)
aketls_steps_test(tuned branch primitives CAUGHT "a branch")
aketls_steps_test(tuned address primitives CAUGHT "an address")
aketls_steps_test(tuned no-leak compact LABEL full)
aketls_steps_test(tuned no-leak exchange LABEL full)
