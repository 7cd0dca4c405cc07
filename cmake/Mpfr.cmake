# Defines aketls::mpfr, for MPFR and GMP, if both are found.

find_path(AKETLS_MPFR_INCLUDE_DIR mpfr.h)
find_library(AKETLS_MPFR_LIBRARY mpfr)
find_library(AKETLS_GMP_LIBRARY gmp)

if(AKETLS_MPFR_INCLUDE_DIR AND AKETLS_MPFR_LIBRARY AND AKETLS_GMP_LIBRARY
   AND NOT TARGET aketls::mpfr)
  add_library(aketls::mpfr INTERFACE IMPORTED GLOBAL)
  set_target_properties(aketls::mpfr PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES ${AKETLS_MPFR_INCLUDE_DIR}
    INTERFACE_LINK_LIBRARIES "${AKETLS_MPFR_LIBRARY};${AKETLS_GMP_LIBRARY}")
endif()
