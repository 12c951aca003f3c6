target_include_directories(core_test SYSTEM PRIVATE ${STEEP_JSON_DIR})

# PoCL can run the GPU's kernels too.
add_test(NAME GpuShape.RollsLoops COMMAND core_test --gtest_filter=Rolling.*)
set_tests_properties(GpuShape.RollsLoops PROPERTIES ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
