# Test programs hang off the target `tests`, so that an ordinary build skips them.

if(NOT AKETLS_BUILD_TESTS)
  return()
endif()

enable_testing()
find_package(GTest REQUIRED)
include(GoogleTest)
add_custom_target(tests)

# aketls_test_program(<name> SOURCES <file>... LIBRARIES <target>...)
function(aketls_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  aketls_own_code(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # Test code gains little from -O3 and compiles much faster without it.
  target_compile_options(${name} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)
  add_dependencies(tests ${name})
endfunction()

# The values of AKETLS_CPU that reach kernels which neither this CPU's default nor `portable` does.
function(aketls_middle_tiers result)
  set(tiers "")
  if(AKETLS_ARCHITECTURE STREQUAL AARCH64)
    set(tiers no-aes,no-sha)
  elseif(AKETLS_ARCHITECTURE STREQUAL X86_64 AND EXISTS /proc/cpuinfo)
    file(STRINGS /proc/cpuinfo flags REGEX "^flags" LIMIT_COUNT 1)
    file(STRINGS /proc/cpuinfo amd REGEX AuthenticAMD LIMIT_COUNT 1)
    if(flags MATCHES " avx512vl")
      list(APPEND tiers no-avx512)
      if(amd)
        list(APPEND tiers no-fast-sha)
      endif()
    endif()
    if(flags MATCHES " (sha_ni|vaes)")
      list(APPEND tiers no-sha,no-vaes)
    endif()
    if(flags MATCHES " avx2")
      list(APPEND tiers no-avx512,no-sha,no-aes no-avx2)
    endif()
  endif()
  set(${result} ${tiers} PARENT_SCOPE)
endfunction()
aketls_middle_tiers(AKETLS_MIDDLE_TIERS)

# aketls_gtest(<name> [EVERY_TIER] SOURCES <file>... LIBRARIES <target>...)
# A GoogleTest program. CTest runs each case as `<name>.<Suite>.<Case>` on the best kernels, then the
# whole program as `<name>.portable`, and with EVERY_TIER once more for each tier between the two.
# Suites named `*Slow` and `*Full` run only on the best kernels. The first have the label `slow`,
# which sanitizer runs skip, and the second `full`, which only `scripts/test.sh full` runs.
function(aketls_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EVERY_TIER" "" "")
  aketls_test_program(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)

  set(ordinary -*Slow.*:*Full.*)
  set(cases ${name} TEST_PREFIX ${name}. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
      DISCOVERY_TIMEOUT 60)
  gtest_discover_tests(${cases} TEST_FILTER ${ordinary})
  # COST starts these first, so that no core idles at the end.
  gtest_discover_tests(${cases} TEST_FILTER *Slow.* PROPERTIES LABELS slow COST 100)
  gtest_discover_tests(${cases} TEST_FILTER *Full.* PROPERTIES LABELS full COST 100)

  set(tiers portable)
  if(arg_EVERY_TIER)
    list(APPEND tiers ${AKETLS_MIDDLE_TIERS})
  endif()
  foreach(tier IN LISTS tiers)
    add_test(NAME ${name}.${tier} COMMAND ${name} --gtest_filter=${ordinary})
    set_tests_properties(${name}.${tier} PROPERTIES ENVIRONMENT AKETLS_CPU=${tier} LABELS tier)
  endforeach()
endfunction()

# Checks that a committed file is what its Python generator prints. Paths are from the project's root.
function(aketls_generated_file_test generator file)
  cmake_path(GET file STEM name)
  add_test(NAME generated.${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND sh -c "python3 ${generator} | diff ${file} -")
endfunction()
