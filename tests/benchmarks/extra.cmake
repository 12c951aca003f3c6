# The checks need nothing but the standard library, so they are tested even where the benchmarks are not built.
file(GLOB benchmark_checks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/benchmarks/checks/*.cpp)
target_sources(benchmarks_test PRIVATE ${benchmark_checks})

# The first python3 on the path may not be the one that the system's NumPy belongs to.
find_program(STEEP_SYSTEM_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH)
find_program(STEEP_SYSTEM_PYTHON python3)
function(steep_python_test name file)
  add_test(NAME ${name} COMMAND ${STEEP_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/benchmarks;OPENBLAS_NUM_THREADS=1")
endfunction()

if(STEEP_BUILD_BENCHMARKS)
  steep_python_test(Benchmarks.ThePeersChecksFailPlantedFaults test_peer_checks.py)
  steep_python_test(Benchmarks.WholeProgramsAreJudgedByTheirChecksums test_whole_programs.py)
  if(NOT DEFINED ENV{CI})
    set_tests_properties(Benchmarks.ThePeersChecksFailPlantedFaults PROPERTIES SKIP_REGULAR_EXPRESSION "No module named 'numpy'")
  endif()
  # The checksum is JAX's.
  add_test(NAME Benchmarks.AWholeProgramRuns COMMAND steep-programs --name floyd_warshall --runs 1)
  set_tests_properties(Benchmarks.AWholeProgramRuns PROPERTIES ENVIRONMENT STEEP_CACHE_DIR=off
                       PASS_REGULAR_EXPRESSION "\"checksums\":.1417294\\.659[0-9]*.,\"first_ms\":.*\"operations\":[1-9].*\"recording_ms\":.*\"warm_ms\":")
  # It fails unless the kernels for a GPU and the OpenMP loop give Steep's field.
  add_test(NAME Benchmarks.TheStencilsBaselinesAgreeWithSteep COMMAND steep-bench --only stencil_wave3d_small --runs 1)
  set_tests_properties(Benchmarks.TheStencilsBaselinesAgreeWithSteep PROPERTIES ENVIRONMENT STEEP_CACHE_DIR=off)
  add_test(NAME Benchmarks.TheLiborKernelsAgreeWithSteep COMMAND steep-bench --only libor_small --runs 1)
  set_tests_properties(Benchmarks.TheLiborKernelsAgreeWithSteep PROPERTIES ENVIRONMENT STEEP_CACHE_DIR=off)
endif()
