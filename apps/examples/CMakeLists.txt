# A project of its own. Against an installed aketls, build it with
#
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
#
# or without CMake:
#
#     export PKG_CONFIG_PATH=PREFIX/lib/pkgconfig
#     cc client.c $(pkg-config --cflags --libs aketls) -o example-client
#     cc gauss.c $(pkg-config --cflags --libs aketls-gauss) -o example-gauss

cmake_minimum_required(VERSION 3.16)
if(NOT TARGET aketls::tls)
  project(aketls_examples C)
  find_package(aketls REQUIRED)
endif()

foreach(role client server)
  add_executable(example-${role} ${role}.c)
  target_link_libraries(example-${role} PRIVATE aketls::tls)
endforeach()

# The package defines this target only where it finds MPFR.
if(TARGET aketls::gauss)
  add_executable(example-gauss gauss.c)
  target_link_libraries(example-gauss PRIVATE aketls::gauss)
endif()
