# Object libraries, which end up inside libaketls.a. They need only libc and pthreads.

add_library(aketls_base OBJECT
  base/chacha20.c base/cpu.c base/sha256.c base/sha256_portable.c base/stream.c base/wipe.c)
aketls_own_code(aketls_base)
target_include_directories(aketls_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(aketls_base PUBLIC Threads::Threads)

add_library(aketls_gauss_ct OBJECT ct/narrow.c ct/samplers.c ct/tables.c ct/wide.c)
aketls_own_code(aketls_gauss_ct)
target_include_directories(aketls_gauss_ct PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_link_libraries(aketls_gauss_ct PUBLIC aketls_base)
