# Test programs hang off the target `tests`, so that an ordinary build skips them.

if(NOT AKETLS_BUILD_TESTS)
  return()
endif()

enable_testing()
find_package(GTest REQUIRED)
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

# aketls_gtest(<name> SOURCES <file>... LIBRARIES <target>...)
# A GoogleTest program. CTest runs it on the tuned and on the portable back end. Test suites named
# `*Slow` run once, on the tuned one, under the label `slow`, which sanitizer runs skip. Suites
# named `*Full` have the label `full` and run only in `scripts/test.sh full`.
function(aketls_gtest name)
  aketls_test_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  foreach(backend tuned portable)
    add_test(NAME ${name}.${backend} COMMAND ${name} --gtest_filter=-*Slow.*:*Full.*)
  endforeach()
  set_tests_properties(${name}.portable PROPERTIES ENVIRONMENT AKETLS_CPU=portable)

  get_target_property(sources ${name} SOURCES)
  foreach(kind Slow Full)
    string(TOLOWER ${kind} label)
    foreach(source IN LISTS sources)
      file(STRINGS ${source} suites REGEX "^TEST(_F|_P)?\\([A-Za-z0-9]*${kind},")
      if(suites AND NOT TEST ${name}.${label})
        add_test(NAME ${name}.${label} COMMAND ${name} --gtest_filter=*${kind}.*)
        # COST starts these first, so that no core idles at the end.
        set_tests_properties(${name}.${label} PROPERTIES LABELS ${label} COST 100)
      endif()
    endforeach()
  endforeach()
endfunction()

# Checks that a committed file is what its Python generator prints. Paths are from the project's root.
function(aketls_generated_file_test generator file)
  cmake_path(GET file STEM name)
  add_test(NAME generated.${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND sh -c "python3 ${generator} | diff ${file} -")
endfunction()
