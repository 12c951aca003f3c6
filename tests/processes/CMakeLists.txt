# Tests of steep::mpi. They run under mpiexec, on loopback.

add_executable(mpi_tests same_bits.cpp)
add_executable(mpi_mistakes mistakes.cpp)
foreach(program mpi_tests mpi_mistakes)
  steep_set_options(${program})
  target_compile_options(${program} PRIVATE -O0)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${program} PRIVATE steep::mpi GTest::gtest GTest::gmock)
endforeach()

# Open MPI would refuse to run as root, or with more processes than cores.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                    OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo STEEP_MPI_TIMEOUT=300
                    STEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
# It would also bind the processes of two tests to the same core.
list(APPEND mpi_environment OMPI_MCA_hwloc_base_binding_policy=none)
# Open MPI leaks from plugins that it has unloaded by the end, which no suppression can name.
list(APPEND mpi_environment ASAN_OPTIONS=detect_leaks=0)
function(steep_mpi_test name)
  add_test(NAME Mpi.${name} COMMAND ${ARGN})
  set_tests_properties(Mpi.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${mpi_environment}")
endfunction()

foreach(count 1 2 3 4)
  steep_mpi_test(GivesTheBitsOfOneProcess/${count} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${count}
                 $<TARGET_FILE:mpi_tests> --gtest_brief=1)
endforeach()
# The first fills the cache. Otherwise every process would compile every kernel.
foreach(count 2 3 4)
  set_tests_properties(Mpi.GivesTheBitsOfOneProcess/${count} PROPERTIES DEPENDS Mpi.GivesTheBitsOfOneProcess/1)
endforeach()
steep_mpi_test(MistakesEndTheJobAndNameTheRank ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.sh ${MPIEXEC_EXECUTABLE}
               $<TARGET_FILE:mpi_mistakes>)
if(STEEP_BUILD_DEMOS)
  steep_mpi_test(DemosGiveThePlainAnswers ${CMAKE_CURRENT_SOURCE_DIR}/demos.sh ${MPIEXEC_EXECUTABLE} $<TARGET_FILE_DIR:cg>)
endif()
