# PoCL can run the GPU's kernels too.
add_test(NAME GpuShape.KeepsTheOrder COMMAND jit_test --gtest_filter=Geometry.*)
set_tests_properties(GpuShape.KeepsTheOrder PROPERTIES ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
