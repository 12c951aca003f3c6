# FFTW is the reference. Its licence keeps it out of the library.
foreach(library fftw3 fftw3f fftw3l)
  find_library(STEEP_${library}_LIBRARY ${library} REQUIRED)
  target_link_libraries(fft_test PRIVATE ${STEEP_${library}_LIBRARY})
endforeach()

# The same tests with a GPU's kernels.
add_test(NAME fft_test.GpuShape COMMAND fft_test --gtest_filter=FftKernels.*:FftOnJit.*)
set_tests_properties(fft_test.GpuShape PROPERTIES TIMEOUT 900 ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
