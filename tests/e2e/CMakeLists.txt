aketls_test_program(print_sets SOURCES print_sets.c
                    LIBRARIES aketls_ake aketls_gauss_ct aketls_base m)
target_include_directories(print_sets PRIVATE ${PROJECT_SOURCE_DIR}/ake)
