# driver.cpp stands in for the loader, also for a shared Steep.
target_link_libraries(injection_test PRIVATE ${CMAKE_DL_LIBS})
# Without a call that is left to it, the linker would drop the loader.
target_link_options(injection_test PRIVATE LINKER:--export-dynamic,--no-as-needed)
