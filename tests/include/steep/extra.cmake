find_package(Eigen3 REQUIRED NO_MODULE)
target_link_libraries(headers_test PRIVATE Eigen3::Eigen)
if(TARGET steep::mpi)
  target_link_libraries(headers_test PRIVATE steep::mpi)
  target_compile_definitions(headers_test PRIVATE STEEP_TEST_MPI)
endif()

add_test(NAME Misuse.GivesAShortCompilerError
         COMMAND ${CMAKE_CURRENT_LIST_DIR}/misuse.sh ${CMAKE_CXX_COMPILER} -I${PROJECT_SOURCE_DIR}/include)
