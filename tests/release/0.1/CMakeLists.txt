# Release 0.1, frozen: its demos, a use of each public name, and its golden bits. They stand for users' programs, so
# they see only the public headers, and must compile and pass as they are. SHA256SUMS lists them. Only this file may
# change.

add_test(NAME Release_0_1.IsUnchanged COMMAND sha256sum --check --quiet --strict SHA256SUMS
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

function(frozen_target target)
  steep_set_options(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE steep::steep ${ARGN})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(release_0_1_test ${sources})
frozen_target(release_0_1_test $<LINK_ONLY:steep_test_support> GTest::gtest GTest::gmock)
steep_add_tests(release_0_1_test)

if(TARGET steep::mpi)
  add_executable(release_0_1_mpi mpi_names.cpp)
  frozen_target(release_0_1_mpi steep::mpi GTest::gtest_main GTest::gmock)
  add_test(NAME Release_0_1.MpiNames COMMAND release_0_1_mpi)
  set_tests_properties(Release_0_1.MpiNames PROPERTIES ENVIRONMENT "${mpi_environment}")
endif()

if(NOT STEEP_BUILD_DEMOS)
  return()
endif()
find_package(cxxopts REQUIRED)
find_package(PNG REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
add_library(release_0_1_demo_support STATIC demos/demo.cpp)
frozen_target(release_0_1_demo_support cxxopts::cxxopts PNG::PNG)
set_target_properties(release_0_1_demo_support PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(release_0_1_demo_support PRIVATE <chrono> <fmt/format.h> <steep/steep.hpp>)

function(expect_demo demo expected)
  set(target release_0_1_${demo})
  if(demo MATCHES "^mpi_" AND NOT TARGET steep::mpi)
    return()
  endif()
  add_executable(${target} demos/${demo}.cpp)
  frozen_target(${target} release_0_1_demo_support Eigen3::Eigen)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_precompile_headers(${target} REUSE_FROM release_0_1_demo_support)
  add_test(NAME Release_0_1.Demo/${demo} COMMAND ${target} ${ARGN})
  set_tests_properties(Release_0_1.Demo/${demo} PROPERTIES PASS_REGULAR_EXPRESSION ${expected}
                       ENVIRONMENT "${mpi_environment};STEEP_CACHE_DIR=off")
  if(demo MATCHES "^mpi_")
    target_link_libraries(${target} PRIVATE steep::mpi)
  endif()
endfunction()
include(demos.cmake)
