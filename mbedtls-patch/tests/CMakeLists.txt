# Identities and an in-memory connection, for any test of the library.
add_library(aketls_tls_test_support STATIC EXCLUDE_FROM_ALL support/identity.cpp support/pair.cpp)
aketls_own_code(aketls_tls_test_support)
target_include_directories(aketls_tls_test_support PUBLIC .)
target_link_libraries(aketls_tls_test_support PUBLIC aketls::tls)
target_compile_options(aketls_tls_test_support PRIVATE $<$<CONFIG:Release>:-O1>)

aketls_gtest(tls_test
  SOURCES handshake_test.cpp
  LIBRARIES aketls_tls_test_support)
