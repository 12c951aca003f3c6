# Tests of steep::mpi. They run under mpiexec, on loopback.

add_executable(mpi_tests same_bits.cpp gradient.cpp)
add_executable(mpi_mistakes mistakes.cpp)
foreach(program mpi_tests mpi_mistakes)
  steep_set_options(${program})
  target_compile_options(${program} PRIVATE -O0)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${program} PRIVATE steep::mpi GTest::gtest GTest::gmock)
endforeach()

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
