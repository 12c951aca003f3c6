# The Python package's native module. pyproject.toml builds it for a wheel, and `./run test` in the build folder, where
# python/steep is then a package that can be imported.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS python/native/*.cpp)
nanobind_add_module(steep_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
steep_set_options(steep_python)
set_target_properties(steep_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/steep)
target_include_directories(steep_python PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(steep_python PRIVATE STEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(steep_python PRIVATE steep)
install(TARGETS steep_python LIBRARY DESTINATION steep COMPONENT python EXCLUDE_FROM_ALL)

file(GLOB modules CONFIGURE_DEPENDS python/steep/*.py)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/steep)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${PROJECT_BINARY_DIR}/python/steep/${name} SYMBOLIC)
endforeach()
