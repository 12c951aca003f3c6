# Each folder of *_test.cpp files is one program. Its tests must pass both alone and together.
find_package(GTest REQUIRED)
include(GoogleTest)

add_library(steep_test_support STATIC support/main.cpp support/process.cpp)
steep_set_options(steep_test_support)
# The time goes into the library and the driver, so a quick build matters more here.
target_compile_options(steep_test_support PRIVATE -O0)
target_precompile_headers(steep_test_support PRIVATE <gmock/gmock.h> <fmt/format.h> <steep/steep.hpp>)
target_include_directories(steep_test_support PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(steep_test_support PUBLIC steep::steep GTest::gtest GTest::gmock)

file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  steep_set_options(${folder}_test)
  target_compile_options(${folder}_test PRIVATE -O0)
  target_precompile_headers(${folder}_test REUSE_FROM steep_test_support)
  target_link_libraries(${folder}_test PRIVATE steep_test_support)
  if(STEEP_SANITIZE)
    # A process for each test would spend seconds on starting the driver's compiler, and on searching it for leaks.
    add_test(NAME ${folder}_test COMMAND ${folder}_test)
    list(LENGTH sources cost)
    set_tests_properties(${folder}_test PROPERTIES TIMEOUT 1800 COST ${cost})
  else()
    gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 900)
  endif()
  # A folder may add to its program, or add other tests.
  include(${CMAKE_CURRENT_SOURCE_DIR}/${folder}/extra.cmake OPTIONAL)
endforeach()

# The linter needs to know how a user would compile these.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL package/consumer.cpp)
set_target_properties(package_consumer PROPERTIES UNITY_BUILD OFF)
target_include_directories(package_consumer PRIVATE ${PROJECT_SOURCE_DIR}/demos)
target_link_libraries(package_consumer PRIVATE steep::steep)

add_subdirectory(manual)
if(TARGET steep::mpi)
  target_sources(package_consumer PRIVATE package/mpi_consumer.cpp)
  target_link_libraries(package_consumer PRIVATE steep::mpi)
  add_subdirectory(processes)
endif()
