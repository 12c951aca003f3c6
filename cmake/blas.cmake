# Finds CLBlast and a CBLAS. The library uses neither: the benchmarks time them, and a test lends CLBlast some arrays.

function(steep_find_blas name header)
  find_path(STEEP_${name}_DIR ${header} PATH_SUFFIXES openblas)
  find_library(STEEP_${name}_LIBRARY NAMES ${ARGN})
endfunction()
steep_find_blas(CLBLAST clblast.h clblast)
steep_find_blas(CBLAS cblas.h openblas cblas)

# Takes CLBLAST or CBLAS. If it is wanted and was found, the program gets it and the macro STEEP_HAVE_<name>.
function(steep_link_blas program name)
  if(STEEP_WITH_${name} AND STEEP_${name}_DIR AND STEEP_${name}_LIBRARY)
    target_compile_definitions(${program} PRIVATE STEEP_HAVE_${name})
    target_include_directories(${program} SYSTEM PRIVATE ${STEEP_${name}_DIR})
    target_link_libraries(${program} PRIVATE ${STEEP_${name}_LIBRARY})
  endif()
endfunction()
