# Other seeds again with the GPU's kernel shape, which any device can run.
add_test(NAME RandomPrograms.AgreeInTheGpuKernelShape COMMAND fuzz_test --gtest_filter=-*OnTheInterpreter)
set_tests_properties(RandomPrograms.AgreeInTheGpuKernelShape
                     PROPERTIES TIMEOUT 900 ENVIRONMENT "STEEP_KERNEL_SHAPE=gpu;STEEP_FUZZ_SEED=1000")
