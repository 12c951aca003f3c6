find_package(Eigen3 REQUIRED NO_MODULE)
target_link_libraries(complex_test PRIVATE Eigen3::Eigen)
