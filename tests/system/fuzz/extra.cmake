# Other seeds again with the GPU's kernel shape, which any device can run.
add_test(NAME RandomPrograms.AgreeInTheGpuKernelShape
         COMMAND fuzz_test --gtest_filter=-*OnTheInterpreter:RandomGradients.*)
set_tests_properties(RandomPrograms.AgreeInTheGpuKernelShape
                     PROPERTIES TIMEOUT 900 ENVIRONMENT "STEEP_KERNEL_SHAPE=gpu;STEEP_FUZZ_SEED=1000")
# A gradient has many kernels, which are slow to build in that shape. So these are two seeds with few.
add_test(NAME RandomGradients.AgreeInTheGpuKernelShape COMMAND fuzz_test --gtest_filter=RandomGradients.*OnTheJit)
set_tests_properties(RandomGradients.AgreeInTheGpuKernelShape
                     PROPERTIES TIMEOUT 900 ENVIRONMENT "STEEP_KERNEL_SHAPE=gpu;STEEP_FUZZ_SEED=4;STEEP_FUZZ_PROGRAMS=2")
