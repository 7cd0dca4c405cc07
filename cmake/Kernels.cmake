# The tiers of kernels: the compiler flags of each, named after the features of crypto/cpu.h.

if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(AKETLS_ARCHITECTURE X86_64)
elseif(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(AKETLS_ARCHITECTURE AARCH64)
else()
  set(AKETLS_ARCHITECTURE OTHER)
endif()

set(AKETLS_FLAGS_X86_64_AVX2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
set(AKETLS_FLAGS_X86_64_AES -maes -mpclmul -msse4.1)
set(AKETLS_FLAGS_X86_64_VAES
    ${AKETLS_FLAGS_X86_64_AVX2} ${AKETLS_FLAGS_X86_64_AES} -mvaes -mvpclmulqdq)
set(AKETLS_FLAGS_X86_64_SHA -msha -msse4.1)
set(AKETLS_FLAGS_X86_64_AVX512
    ${AKETLS_FLAGS_X86_64_AVX2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
set(AKETLS_FLAGS_X86_64_IFMA ${AKETLS_FLAGS_X86_64_AVX512} -mavx512ifma -madx)
set(AKETLS_FLAGS_AARCH64_NEON "")
set(AKETLS_FLAGS_AARCH64_AES -march=armv8-a+crypto)
set(AKETLS_FLAGS_AARCH64_SHA -march=armv8-a+crypto)
set(AKETLS_FLAGS_AARCH64_SHA512 -march=armv8.2-a+sha3)

# aketls_kernels(<target> <X86_64|AARCH64> <feature>... SOURCES <file>...)
# Adds files that alone are compiled for those features, and are left out on other architectures.
# Only a slot of crypto/dispatch.h that asks for the same features may lead to them.
function(aketls_kernels target architecture)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES")
  foreach(feature IN LISTS arg_UNPARSED_ARGUMENTS)
    if(NOT DEFINED AKETLS_FLAGS_${architecture}_${feature})
      message(FATAL_ERROR "${architecture} has no feature ${feature}")
    endif()
    if(architecture STREQUAL AKETLS_ARCHITECTURE)
      target_sources(${target} PRIVATE ${arg_SOURCES})
      set_property(SOURCE ${arg_SOURCES} APPEND PROPERTY COMPILE_OPTIONS
                   ${AKETLS_FLAGS_${architecture}_${feature}})
    endif()
  endforeach()
endfunction()
