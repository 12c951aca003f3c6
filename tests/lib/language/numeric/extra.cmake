# A GPU loads and stores narrow elements in other ways than a CPU.
add_test(NAME GpuShape.MovesNarrowIntegers COMMAND numeric_test --gtest_filter=Narrow.*/Jit)
set_tests_properties(GpuShape.MovesNarrowIntegers PROPERTIES ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
