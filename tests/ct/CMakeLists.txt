aketls_test_program(ct_exchange SOURCES exchange.c
                    LIBRARIES aketls_ake aketls_gauss_ct aketls_base)
aketls_test_program(ct_bcns15 SOURCES bcns15.c LIBRARIES aketls_ake aketls_gauss_ct aketls_base)
aketls_test_program(ct_sampler SOURCES sampler.c LIBRARIES aketls::gauss)
add_custom_target(ct_programs DEPENDS ct_bcns15 ct_exchange ct_sampler)

if(NOT AKETLS_CT_CHECK)
  return()
endif()

find_program(VALGRIND valgrind REQUIRED)

# Runs a program under Valgrind on one back end. It must be clean, or else be caught in CAUGHT_IN.
function(aketls_ct_test program cpu)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "CAUGHT_IN" "")
  string(JOIN . test ${program} ${cpu} ${arg_UNPARSED_ARGUMENTS})
  add_test(NAME ${test} COMMAND ${VALGRIND} --quiet --error-exitcode=9 $<TARGET_FILE:${program}>
                                ${arg_UNPARSED_ARGUMENTS})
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
  aketls_ct_test(ct_bcns15 ${cpu} no-leak)
  aketls_ct_test(ct_bcns15 ${cpu} initiator-key CAUGHT_IN leak_by_)
  aketls_ct_test(ct_bcns15 ${cpu} responder-key CAUGHT_IN leak_by_)
  aketls_ct_test(ct_sampler ${cpu} convolution)
  aketls_ct_test(ct_sampler ${cpu} cdt CAUGHT_IN cdt[.]c)
endforeach()
