# Finds what the library needs. `./run` installs all of it on Debian and Ubuntu.

find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(ZLIB REQUIRED)

# Khronos's own loader, if CMAKE_PREFIX_PATH leads to one, and else the system's.
find_package(OpenCLICDLoader CONFIG QUIET)
if(OpenCLICDLoader_FOUND)
  find_package(OpenCLHeaders CONFIG QUIET)
  set(STEEP_OPENCL_PACKAGE OpenCLICDLoader)
else()
  find_package(OpenCL REQUIRED)
  set(STEEP_OPENCL_PACKAGE OpenCL)
endif()

function(steep_find_headers name header what package)
  find_path(STEEP_${name}_DIR ${header} HINTS ${OpenCL_INCLUDE_DIRS})
  if(NOT STEEP_${name}_DIR)
    message(FATAL_ERROR "Steep needs the headers of ${what} (Debian and Ubuntu: ${package}).")
  endif()
endfunction()
steep_find_headers(CLHPP CL/opencl.hpp OpenCL-CLHPP opencl-clhpp-headers)
steep_find_headers(RANDOM123 Random123/philox.h Random123 librandom123-dev)
steep_find_headers(BOOST boost/random/sobol.hpp "Boost.Random, for Sobol's direction numbers" libboost-dev)
steep_find_headers(FAST_FLOAT fast_float/fast_float.h fast_float libfast-float-dev)
steep_find_headers(JSON nlohmann/json.hpp nlohmann/json nlohmann-json3-dev)
steep_find_headers(XXHASH xxhash.h xxHash libxxhash-dev)
