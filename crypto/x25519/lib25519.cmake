# Fetches lib25519 and adds a few of its folders to aketls_x25519. Its own build would compile every
# variant, and bring libraries for randomness and cycle counts along.

set(AKETLS_LIB25519_VERSION 20241004)
set(AKETLS_LIB25519_SHA256 639e93131ffc4f7047af7af31321c89140a42104b0c6b289589daa012e151c8c)
set(AKETLS_LIB25519_DIR ${PROJECT_BINARY_DIR}/lib25519)

# Each part gives the function base_lib25519_<part>. All but the last need just AVX2 and BMI2, so
# Valgrind runs them, and by lib25519's own benchmarks they are at or near the best on most such CPUs.
set(lib25519_parts nG nP nPbatch pow powbatch verify nPbatch_ifma)
set(lib25519_folders
  crypto_nG/merged25519/amd64-mxaa-opt
  crypto_nP/montgomery25519/amd64-avx2-ns10l-mxaa
  crypto_nPbatch/montgomery25519/amd64-avx2-4x1-10l-mxaa
  crypto_pow/inv25519/amd64-safegcd
  crypto_powbatch/inv25519/ref10
  crypto_verify/32/ref
  crypto_nPbatch/montgomery25519/amd64-avx512ifma-8x1-maax)

# Sets `result` to the tarball's path, or to nothing if the build has to do without.
function(aketls_fetch_lib25519 result)
  set(name lib25519-${AKETLS_LIB25519_VERSION}.tar.gz)
  set(tarball ${PROJECT_BINARY_DIR}/download/${name})
  set(named "$ENV{AKETLS_LIB25519_TARBALL}")
  set(${result} "" PARENT_SCOPE)

  # A build that began offline stays offline when CMake runs again without the variable.
  if(NOT "$ENV{AKETLS_MBEDTLS_TARBALL}" STREQUAL "")
    set(AKETLS_OFFLINE ON CACHE INTERNAL "")
  endif()
  if(AKETLS_OFFLINE AND NOT named AND NOT EXISTS ${tarball})
    message(NOTICE "X25519 uses the slower portable code. For lib25519 in an offline build, set "
                   "AKETLS_LIB25519_TARBALL to the path of ${name}.")
    return()
  endif()

  execute_process(
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/lib/fetch-source.sh ${tarball} ${AKETLS_LIB25519_SHA256}
            AKETLS_LIB25519_TARBALL trixie lib25519 https://lib25519.cr.yp.to/${name}
    RESULT_VARIABLE failed)
  if(NOT failed)
    set(${result} ${tarball} PARENT_SCOPE)
  elseif(named)
    message(FATAL_ERROR "AKETLS_LIB25519_TARBALL does not name ${name}")
  else()
    message(WARNING "Without lib25519, X25519 uses the slower portable code. "
                    "-DAKETLS_LIB25519=OFF stops the attempts to fetch it.")
  endif()
endfunction()

function(aketls_unpack_lib25519 tarball)
  set(scratch ${AKETLS_LIB25519_DIR}/unpacking)
  set(tree ${scratch}/lib25519-${AKETLS_LIB25519_VERSION})
  file(REMOVE_RECURSE ${AKETLS_LIB25519_DIR})
  file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${scratch})

  # Most files are links into other folders. COPY_FILE follows them.
  foreach(part folder IN ZIP_LISTS lib25519_parts lib25519_folders)
    file(MAKE_DIRECTORY ${AKETLS_LIB25519_DIR}/${part})
    file(GLOB names RELATIVE ${tree}/${folder} ${tree}/${folder}/*)
    foreach(name IN LISTS names)
      file(COPY_FILE ${tree}/${folder}/${name} ${AKETLS_LIB25519_DIR}/${part}/${name})
    endforeach()
  endforeach()
  file(GLOB integers ${tree}/cryptoint/crypto_*int*[0-9].h)
  file(COPY ${tree}/include-build/crypto_asm_hidden.h ${integers}
       DESTINATION ${AKETLS_LIB25519_DIR}/include)
  # Its build generates these. lib25519_names.h has what the parts need of them.
  foreach(name crypto_hash_sha512 crypto_nG crypto_nP crypto_nP_montgomery25519 crypto_nPbatch
               crypto_pow crypto_pow_inv25519 crypto_powbatch crypto_powbatch_inv25519
               crypto_verify crypto_verify_32 randombytes)
    file(TOUCH ${AKETLS_LIB25519_DIR}/include/${name}.h)
  endforeach()
  file(COPY_FILE ${tree}/doc/license.md ${AKETLS_LIB25519_DIR}/LICENSE)
  file(REMOVE_RECURSE ${scratch})
endfunction()

function(aketls_add_lib25519)
  set(stamp ${AKETLS_LIB25519_DIR}/recipe.sha256)
  file(SHA256 ${CMAKE_CURRENT_FUNCTION_LIST_FILE} recipe)
  if(EXISTS ${stamp})
    file(READ ${stamp} previous)
  endif()
  if(NOT recipe STREQUAL previous)
    aketls_fetch_lib25519(tarball)
    if(NOT tarball)
      return()
    endif()
    aketls_unpack_lib25519(${tarball})
    file(WRITE ${stamp} ${recipe})
  endif()

  foreach(part IN LISTS lib25519_parts)
    file(GLOB assembly ${AKETLS_LIB25519_DIR}/${part}/*.S)
    file(GLOB sources ${AKETLS_LIB25519_DIR}/${part}/*.[cS])
    string(REGEX MATCH ifma tier ${part})
    string(TOUPPER "${tier}" tier)
    aketls_kernels(aketls_x25519 X86_64 AVX2 ${tier} SOURCES ${sources})
    # With the C compiler for assembly, a project that includes ours enables no further language.
    set_source_files_properties(${sources} PROPERTIES LANGUAGE C
      COMPILE_DEFINITIONS LIB25519_PART=base_lib25519_${part}
      INCLUDE_DIRECTORIES ${AKETLS_LIB25519_DIR}/include)
    set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS
      -w -fwrapv -fno-lto -include ${CMAKE_CURRENT_SOURCE_DIR}/lib25519_names.h)
    set_property(SOURCE ${assembly} APPEND PROPERTY COMPILE_OPTIONS
      -x assembler-with-cpp -Wa,--noexecstack)
  endforeach()
  # A handshake fills four of this ladder's eight lanes, and Intel's CPUs multiply 256-bit vectors at
  # twice the rate of 512-bit ones. No lane depends on a higher one, so it works at half width.
  foreach(register RANGE 31)
    set_property(SOURCE ${AKETLS_LIB25519_DIR}/nPbatch_ifma/mladder.S APPEND PROPERTY
                 COMPILE_DEFINITIONS zmm${register}=ymm${register})
  endforeach()
  aketls_kernels(aketls_x25519 X86_64 AVX2 SOURCES lib25519.c)
  target_compile_definitions(aketls_x25519 PRIVATE BASE_HAS_LIB25519)
  set_target_properties(aketls_x25519 PROPERTIES
    AKETLS_LIB25519_LICENSE ${AKETLS_LIB25519_DIR}/LICENSE)
endfunction()

aketls_add_lib25519()
