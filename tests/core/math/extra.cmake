find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.2)
target_link_libraries(core_test PRIVATE PkgConfig::MPFR)

add_test(NAME GpuShape.GivesTheFunctionsBits COMMAND core_test --gtest_filter=FunctionBits.AreTheHosts*/Jit)
set_tests_properties(GpuShape.GivesTheFunctionsBits PROPERTIES ENVIRONMENT STEEP_KERNEL_SHAPE=gpu)
