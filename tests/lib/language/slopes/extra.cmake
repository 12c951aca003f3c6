target_sources(slopes_test PRIVATE core/math/reference/catalogue.cpp)
target_link_libraries(slopes_test PRIVATE PkgConfig::MPFR)
