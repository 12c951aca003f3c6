# Chai's programs use arrays from OpenMP workers. That flag does not suit the shared precompiled header.
find_package(OpenMP QUIET COMPONENTS CXX)
target_link_libraries(chai_test PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
set_target_properties(chai_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
