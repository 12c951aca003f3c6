add_test(NAME GpuShape.ScansFiltersAndSortsLongRows COMMAND scans_test --gtest_filter=LongRows.*:Filters.Keep*/Jit)
set_tests_properties(GpuShape.ScansFiltersAndSortsLongRows PROPERTIES ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
