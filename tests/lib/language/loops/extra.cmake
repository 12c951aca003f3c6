add_test(NAME GpuShape.RunsLoopsAndStagesSharedReads COMMAND loops_test --gtest_filter=Nests.*:Loops.Each*/Jit:Loops.Bounds*/Jit)
set_tests_properties(GpuShape.RunsLoopsAndStagesSharedReads PROPERTIES ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
