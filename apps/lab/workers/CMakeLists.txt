# The programs behind scripts/bench.sh, which builds them. None is installed.

if(DEFINED ENV{AKETLS_PEER_OPENSSL})
  set(AKETLS_PEER_OPENSSL $ENV{AKETLS_PEER_OPENSSL} CACHE PATH "Prefix of a second OpenSSL" FORCE)
endif()

add_library(aketls_worker STATIC EXCLUDE_FROM_ALL worker.cpp tcp.cpp)
target_link_libraries(aketls_worker PUBLIC aketls_measure ${CMAKE_DL_LIBS})

add_executable(mbedtls-worker EXCLUDE_FROM_ALL mbedtls_worker.cpp)
target_link_libraries(mbedtls-worker PRIVATE aketls_worker aketls_contenders)

add_executable(openssl-worker EXCLUDE_FROM_ALL openssl_worker.cpp)
target_link_libraries(openssl-worker PRIVATE aketls_worker aketls_contenders)

add_library(memory-meter MODULE EXCLUDE_FROM_ALL memory_meter.c)
target_include_directories(memory-meter PRIVATE ${PROJECT_SOURCE_DIR}/apps)
set_target_properties(memory-meter PROPERTIES
  PREFIX "" C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

set(programs mbedtls-worker openssl-worker memory-meter)

if(AKETLS_PEER_OPENSSL AND EXISTS ${AKETLS_PEER_OPENSSL}/lib/libssl.so)
  add_executable(peer-openssl-worker EXCLUDE_FROM_ALL openssl_worker.cpp ../openssl_contender.cpp)
  target_include_directories(peer-openssl-worker SYSTEM PRIVATE ${AKETLS_PEER_OPENSSL}/include)
  target_link_libraries(peer-openssl-worker PRIVATE
    aketls_worker ${AKETLS_PEER_OPENSSL}/lib/libssl.so ${AKETLS_PEER_OPENSSL}/lib/libcrypto.so)
  list(APPEND programs peer-openssl-worker)
endif()

foreach(target aketls_worker ${programs})
  aketls_own_code(${target})
endforeach()
add_custom_target(bench-programs)
add_dependencies(bench-programs aketls aketls-lab ${programs})
