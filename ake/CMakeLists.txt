add_library(aketls_ake OBJECT
  ake15/accept.c
  ake15/exchange.c
  ake15/hash.c
  ake15/key_check.c
  ake15/noise.c
  ake15/private_key.c
  ake15/public_key.c
  ake15/set.c
  ake15/status.c
  ake15/workspace.c
  ring/modulus.c
  ring/ring.c
  ring/word.c)
aketls_x86_sources(aketls_ake FLAGS -mavx2 -mfma SOURCES ring/double_avx2.c ring/ntt_avx2.c)
aketls_own_code(aketls_ake)
target_include_directories(aketls_ake PUBLIC include PRIVATE .)
target_link_libraries(aketls_ake PUBLIC aketls_gauss_ct)

if(AKETLS_BUILD_TESTS)
  add_subdirectory(reference)
  add_subdirectory(tests)
  add_subdirectory(tests/oracle)
endif()
