# A run of several minutes on many cores, so it is neither built nor run with the suite. See docs/functions.md.
add_executable(every_float EXCLUDE_FROM_ALL system/every_float/main.cpp system/every_float/device.cpp
                           core/math/reference/catalogue.cpp core/math/reference/samples.cpp)
steep_set_options(every_float)
target_include_directories(every_float PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(every_float PRIVATE steep::steep PkgConfig::MPFR Threads::Threads)
