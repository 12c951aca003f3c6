# A GPU sorts in another way than a CPU.
add_test(NAME GpuShape.Sorts COMMAND language_test --gtest_filter=*Sorting.*/Jit)
set_tests_properties(GpuShape.Sorts PROPERTIES ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
