cmake_minimum_required(VERSION 3.21)
project(steep VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Array programming in C++ that runs fused on CPUs and GPUs")

option(STEEP_BUILD_TESTS "Build the test suite" ${PROJECT_IS_TOP_LEVEL})
option(STEEP_BUILD_DEMOS "Build the demos" ${PROJECT_IS_TOP_LEVEL})
option(STEEP_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(STEEP_BUILD_FUZZERS "Build libFuzzer targets for the file readers, with the tests; needs Clang" OFF)
option(STEEP_WITH_CLBLAST "Use CLBlast for matrix products on GPUs, if it is found" ON)
option(STEEP_WITH_CBLAS "Use a CBLAS for matrix products on CPU devices, if one is found" ON)
option(STEEP_WITH_MPI "Build steep::mpi, if an MPI is found" ON)
option(STEEP_WERROR "Treat warnings as errors" OFF)
set(STEEP_SANITIZE "" CACHE STRING "address, which includes undefined behaviour, or thread")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/sanitizers.cmake)
endif()
include(cmake/targets.cmake)
include(cmake/layers.cmake)
if(STEEP_WITH_MPI)
  include(cmake/mpi.cmake)
endif()

add_executable(steep-info tools/steep_info.cpp tools/tune.cpp)
steep_set_options(steep-info)
target_include_directories(steep-info PRIVATE ${PROJECT_SOURCE_DIR} lib)
target_link_libraries(steep-info PRIVATE steep fmt::fmt)

include(cmake/install.cmake)

if(STEEP_SANITIZE STREQUAL "address" AND PROJECT_IS_TOP_LEVEL)
  # With its words in memory, the interpreter's generator would take four times as long.
  target_compile_options(steep_rng PRIVATE -O2 -fno-sanitize-address-use-after-scope)
  # Outside the library, in other libraries' templates, these checks would double the time of the build.
  add_compile_options(-O0 -g0 -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow
                      -fno-sanitize-address-use-after-scope)
endif()

if(STEEP_BUILD_DEMOS OR STEEP_BUILD_BENCHMARKS)
  add_subdirectory(demos)
endif()
if(STEEP_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(STEEP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
