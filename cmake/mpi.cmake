# The optional component steep::mpi. The core library does not link MPI.

# Only MPI's C interface is used.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "Steep: building without steep::mpi, since no MPI was found")
  return()
endif()

steep_layer(mpi USES core/support core/ir core/passes interp jit/device lib/trace lib/runtime lib/language lib/files
            lib/solve)
target_link_libraries(steep_mpi_layer PRIVATE MPI::MPI_CXX)
steep_library(steep_mpi mpi steep_mpi_layer)
target_link_libraries(steep_mpi PUBLIC steep MPI::MPI_CXX)
