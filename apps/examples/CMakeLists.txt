# A project of its own, or part of one that defines aketls::tls. docs/api.md shows how to build it.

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
