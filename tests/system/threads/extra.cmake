# waiting_test.cpp counts the locks that a static Steep takes. The linker cannot reach into a shared one.
target_link_options(threads_test PRIVATE LINKER:--wrap=pthread_mutex_lock)
target_link_libraries(threads_test PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(threads_test PRIVATE $<$<STREQUAL:$<TARGET_PROPERTY:steep,TYPE>,SHARED_LIBRARY>:STEEP_IS_SHARED>)
