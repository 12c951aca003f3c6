# The folders mirror those of the source, and system/ tests the whole product. Each folder of *_test.cpp files is one
# program, but core/ and jit/ are one each with all their subfolders. Tests must pass both alone and together.
find_package(GTest REQUIRED)
include(GoogleTest)

# Open MPI would refuse to run as root, or with more processes than cores. It would also bind the processes of two tests
# to the same core. Version 4 reads the OMPI_ settings for those, and version 5 the PRTE_ ones.
set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
    OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo
    STEEP_MPI_TIMEOUT=300 STEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/mpi_cache
    # It leaks from plugins that it has unloaded by the end, which no suppression can name.
    ASAN_OPTIONS=detect_leaks=0)

function(steep_add_tests program)
  if(STEEP_TESTS_TOGETHER OR STEEP_SANITIZE)
    # A process for each test spends seconds on starting the driver's compiler, and on searching it for leaks.
    add_test(NAME ${program} COMMAND ${program})
    get_target_property(sources ${program} SOURCES)
    list(LENGTH sources cost)
    set_tests_properties(${program} PROPERTIES TIMEOUT 1800 COST ${cost})
  else()
    gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 900)
  endif()
endfunction()

# Takes a test's name, a CMake script in the caller's folder, and the script's variables as NAME=value.
function(steep_script_test name script)
  list(TRANSFORM ARGN PREPEND -D)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} ${ARGN} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/scratch/${name}
                                -P ${CMAKE_CURRENT_LIST_DIR}/${script}.cmake)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_REGULAR_EXPRESSION "^Skipped: ")
endfunction()

add_library(steep_test_support STATIC support/main.cpp support/process.cpp)
steep_set_options(steep_test_support)
# The time goes into the library and the driver, so a quick build matters more here.
target_compile_options(steep_test_support PRIVATE -O0)
target_precompile_headers(steep_test_support PRIVATE <gmock/gmock.h> <fmt/format.h> <steep/steep.hpp>)
target_include_directories(steep_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(steep_test_support PUBLIC steep::steep GTest::gtest GTest::gmock)

function(steep_test_program program)
  add_executable(${program} ${ARGN})
  steep_set_options(${program})
  target_compile_options(${program} PRIVATE -O0)
  target_precompile_headers(${program} REUSE_FROM steep_test_support)
  target_link_libraries(${program} PRIVATE steep_test_support)
  steep_add_tests(${program})
endfunction()

foreach(tree core jit)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${tree}/*.cpp)
  steep_test_program(${tree}_test ${sources})
endforeach()

# The program of lib/language/loops is loops_test.
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(FILTER test_files EXCLUDE REGEX "^(core|jit|release)/")
list(TRANSFORM test_files REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  if(folder STREQUAL "include/steep")
    set(name headers)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  steep_test_program(${name}_test ${sources})
endforeach()

# A folder may add to its program, or add other tests.
file(GLOB_RECURSE extras CONFIGURE_DEPENDS extra.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()

# The linter needs to know how a user would compile these.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL system/package/consumer.cpp)
set_target_properties(package_consumer PROPERTIES UNITY_BUILD OFF)
target_include_directories(package_consumer PRIVATE ${PROJECT_SOURCE_DIR}/demos)
target_link_libraries(package_consumer PRIVATE steep::steep)

add_subdirectory(system/manual)
add_subdirectory(release/0.1)
if(TARGET steep::mpi)
  target_sources(package_consumer PRIVATE system/package/mpi_consumer.cpp)
  target_link_libraries(package_consumer PRIVATE steep::mpi)
  add_subdirectory(mpi)
endif()
include(quick.cmake)
