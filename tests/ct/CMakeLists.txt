aketls_test_program(ct_exchange SOURCES exchange.c
                    LIBRARIES aketls_ake aketls_gauss_ct aketls_base)
aketls_test_program(ct_sampler SOURCES sampler.c LIBRARIES aketls::gauss)
add_custom_target(ct_programs DEPENDS ct_exchange ct_sampler)

if(NOT AKETLS_CT_CHECK)
  return()
endif()

find_program(VALGRIND valgrind REQUIRED)

# `no-aes` keeps the vector kernels and swaps AES for ChaCha20.
foreach(cpu tuned no-aes portable)
  foreach(leak none private-key initiator-key responder-key)
    set(test ct.${cpu}.leak-${leak})
    add_test(NAME ${test}
             COMMAND ${VALGRIND} --quiet --error-exitcode=9 $<TARGET_FILE:ct_exchange> ${leak})
    set_tests_properties(${test} PROPERTIES LABELS ct)
    if(NOT cpu STREQUAL tuned)
      set_tests_properties(${test} PROPERTIES ENVIRONMENT AKETLS_CPU=${cpu})
    endif()
    if(NOT leak STREQUAL none)
      set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION
                           "uninitialised value[^\n]*\n[^\n]*leak_by_")
    endif()
  endforeach()
endforeach()

# `cdt` is the control: it must be caught in its own code.
foreach(cpu tuned portable)
  foreach(method convolution cdt)
    set(test ct.${cpu}.${method})
    add_test(NAME ${test}
             COMMAND ${VALGRIND} --quiet --error-exitcode=9 $<TARGET_FILE:ct_sampler> ${method})
    set_tests_properties(${test} PROPERTIES LABELS ct)
    if(NOT cpu STREQUAL tuned)
      set_tests_properties(${test} PROPERTIES ENVIRONMENT AKETLS_CPU=${cpu})
    endif()
  endforeach()
  set_tests_properties(ct.${cpu}.cdt PROPERTIES PASS_REGULAR_EXPRESSION
                       "uninitialised value[^\n]*\n[^\n]*cdt[.]c")
endforeach()
