find_package(benchmark REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

# The hand-written kernels are preprocessed here, so that the program needs no Random123 headers where it runs.
foreach(file gpu cpu stencil libor)
  add_custom_command(
    OUTPUT hand_${file}.inc
    COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DINCLUDE=${STEEP_RANDOM123_DIR}
            -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/hand/${file}.cl -DOUTPUT=hand_${file}.inc
            -P ${CMAKE_CURRENT_SOURCE_DIR}/hand/flatten.cmake
    DEPENDS hand/${file}.cl hand/common.cl hand/flatten.cmake
    VERBATIM)
endforeach()
add_custom_target(steep_hand_kernels DEPENDS hand_gpu.inc hand_cpu.inc hand_stencil.inc hand_libor.inc)

add_library(steep_bench_checks STATIC checks/check.cpp checks/streaming.cpp checks/monte_carlo.cpp
                                      checks/linear_algebra.cpp checks/loop_nests.cpp)
steep_set_options(steep_bench_checks)

add_executable(steep-bench main.cpp harness.cpp hand.cpp streaming.cpp monte_carlo.cpp linear_algebra.cpp overheads.cpp
                           loop_nests.cpp nas_cg.cpp files.cpp stencil.cpp path_vectors.cpp)
steep_set_options(steep-bench)
add_dependencies(steep-bench steep_hand_kernels)
target_compile_options(steep-bench PRIVATE -Wno-overlength-strings)
target_include_directories(steep-bench PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(steep-bench SYSTEM PRIVATE ${STEEP_CLHPP_DIR})
target_link_libraries(steep-bench PRIVATE steep_bench_checks steep_demo_support benchmark::benchmark
                                          nlohmann_json::nlohmann_json)
steep_link_blas(steep-bench CLBLAST)
steep_link_blas(steep-bench CBLAS)

find_path(STEEP_VIENNACL_DIR viennacl/vector.hpp)
if(STEEP_VIENNACL_DIR)
  target_compile_definitions(steep-bench PRIVATE STEEP_HAVE_VIENNACL)
  target_include_directories(steep-bench SYSTEM PRIVATE ${STEEP_VIENNACL_DIR})
endif()
target_sources(steep-bench PRIVATE viennacl.cpp)

# Only this file is built for the builder's processor, and nothing calls it beside a GPU. So the program can be copied to
# a GPU's host.
find_package(OpenMP QUIET COMPONENTS CXX)
if(TARGET OpenMP::OpenMP_CXX)
  add_library(steep_bench_openmp STATIC hand/stencil_openmp.cpp)
  steep_set_options(steep_bench_openmp)
  target_compile_options(steep_bench_openmp PRIVATE -O3 -march=native)
  target_link_libraries(steep_bench_openmp PRIVATE OpenMP::OpenMP_CXX)
  target_link_libraries(steep-bench PRIVATE steep_bench_openmp)
  target_compile_definitions(steep-bench PRIVATE STEEP_HAVE_OPENMP)
else()
  message(WARNING "This compiler has no OpenMP, so the benchmark stencil_wave3d has no baseline on a CPU.")
endif()

add_executable(steep-functions functions.cpp hand.cpp)
steep_set_options(steep-functions)
add_dependencies(steep-functions steep_hand_kernels)
target_compile_options(steep-functions PRIVATE -Wno-overlength-strings)
target_include_directories(steep-functions PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(steep-functions SYSTEM PRIVATE ${STEEP_CLHPP_DIR})
target_link_libraries(steep-functions PRIVATE steep_demo_support)

file(GLOB programs CONFIGURE_DEPENDS programs/*.cpp)
add_executable(steep-programs ${programs})
steep_set_options(steep-programs)
# Its files are short, and each would spend most of its time on Steep's header.
set_target_properties(steep-programs PROPERTIES UNITY_BUILD ON)
target_include_directories(steep-programs PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(steep-programs PRIVATE steep_demo_support nlohmann_json::nlohmann_json)

foreach(name dense multigrid own-function products transforms tridiagonal)
  string(REPLACE - _ file ${name})
  add_executable(steep-${name} ${file}.cpp)
  steep_set_options(steep-${name})
  target_include_directories(steep-${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(steep-${name} PRIVATE steep_demo_support nlohmann_json::nlohmann_json)
endforeach()

add_executable(steep-hpcg hpcg/main.cpp hpcg/problem.cpp hpcg/reference.cpp hpcg/coloured.cpp hpcg/solve.cpp)
steep_set_options(steep-hpcg)
set_target_properties(steep-hpcg PROPERTIES UNITY_BUILD ON)
target_include_directories(steep-hpcg PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(steep-hpcg PRIVATE steep_demo_support)
