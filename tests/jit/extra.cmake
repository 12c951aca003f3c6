# PoCL can run the GPU's kernels too.
add_test(NAME GpuShape.KeepsTheOrder COMMAND jit_test --gtest_filter=Geometry.*)
add_test(NAME GpuShape.ComputesKnownOperands COMMAND jit_test --gtest_filter=KnownOperands.*)
set_tests_properties(GpuShape.KeepsTheOrder GpuShape.ComputesKnownOperands
                     PROPERTIES ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
