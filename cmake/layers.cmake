# The library, as one target for each layer. A layer sees only the headers of those that it names, so a
# wrong dependency fails the build.

# What every layer is compiled with.
function(steep_set_layer_options target)
  steep_set_options(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON OPTIMIZE_DEPENDENCIES ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_link_libraries(${target} PUBLIC fmt::fmt)
endfunction()

# Most of a source's time would go into these headers. A parent project may give each target other flags.
if(PROJECT_IS_TOP_LEVEL)
  file(CONFIGURE OUTPUT headers.cpp CONTENT "")
  add_library(steep_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
  steep_set_layer_options(steep_headers)
  target_precompile_headers(steep_headers PRIVATE <algorithm> <atomic> <cmath> <filesystem> <fmt/format.h> <fstream>
    <functional> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span> <sstream> <variant> <vector>)
endif()

set(steep_layers "")
function(steep_layer name folder)
  cmake_parse_arguments(PARSE_ARGV 2 layer "" "NAME" "USES")
  if(NOT layer_NAME)
    set(layer_NAME ${name})
  endif()
  # A folder that holds only a link to the layer makes "<name>/header.hpp" visible, and nothing else.
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${layer_NAME} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(TRANSFORM layer_USES PREPEND steep_)

  if(NOT sources)
    add_library(steep_${name} INTERFACE)
    target_include_directories(steep_${name} INTERFACE ${view})
    return()
  endif()
  add_library(steep_${name} OBJECT ${sources})
  steep_set_layer_options(steep_${name})
  if(TARGET steep_headers)
    target_precompile_headers(steep_${name} REUSE_FROM steep_headers)
  endif()
  target_include_directories(steep_${name} PUBLIC ${view} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(steep_${name} PUBLIC ${layer_USES})
  set(steep_layers ${steep_layers} steep_${name} PARENT_SCOPE)
endfunction()

steep_layer(support lib/support)
steep_layer(math lib/math)
steep_layer(ir lib/ir USES math)
steep_layer(rng rng USES math)
steep_layer(interp interp USES ir rng support)
steep_layer(jit jit USES ir support)
steep_layer(trace lib/trace USES ir support)
steep_layer(tiles lib/tiles USES interp jit)
steep_layer(runtime lib/runtime USES trace tiles)
steep_layer(language lib/language USES runtime)
steep_layer(inline lib/inline USES language)
steep_layer(files lib/files USES ir support)
steep_layer(solve lib/solve)

target_include_directories(steep_support SYSTEM PRIVATE ${STEEP_FAST_FLOAT_DIR})
target_include_directories(steep_files SYSTEM PRIVATE ${STEEP_FAST_FLOAT_DIR})
target_include_directories(steep_rng SYSTEM PRIVATE ${STEEP_RANDOM123_DIR})
target_include_directories(steep_language SYSTEM PRIVATE ${STEEP_BOOST_DIR})
target_include_directories(steep_jit SYSTEM PRIVATE ${STEEP_CLHPP_DIR} ${STEEP_BLAS_INCLUDES})
target_compile_definitions(steep_jit PRIVATE ${STEEP_BLAS_DEFINITIONS})
target_link_libraries(steep_jit PRIVATE OpenCL::OpenCL)
target_link_libraries(steep_files PRIVATE ZLIB::ZLIB)
target_link_libraries(steep_inline PRIVATE OpenCL::OpenCL)

# Kernels are built at run time, on machines with no source tree and no Random123.
file(GLOB_RECURSE steep_embedded CONFIGURE_DEPENDS lib/math/*.cl rng/*.cl jit/*.cl)
foreach(header philox.h threefry.h array.h u01fixedpt.h features/compilerfeatures.h features/openclfeatures.h features/sse.h)
  list(APPEND steep_embedded ${STEEP_RANDOM123_DIR}/Random123/${header})
endforeach()
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${steep_embedded}" -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${steep_embedded} cmake/embed.cmake
  COMMENT "Embedding OpenCL sources"
  VERBATIM)
target_sources(steep_jit PRIVATE ${PROJECT_BINARY_DIR}/embedded.cpp)
set_source_files_properties(${PROJECT_BINARY_DIR}/embedded.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

# Makes the library that users link as steep::<name>, from some layers.
function(steep_library target name)
  add_library(${target})
  add_library(steep::${name} ALIAS ${target})
  foreach(layer IN LISTS ARGN)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${layer}>)
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME ${name} INSTALL_RPATH $ORIGIN
                                             VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

steep_library(steep steep ${steep_layers})
target_compile_features(steep PUBLIC cxx_std_20)
target_include_directories(steep PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# The public headers can use both: fmt for its formatter, and OpenCL in <steep/opencl.hpp>.
target_link_libraries(steep PRIVATE ${STEEP_BLAS_LIBRARIES} ZLIB::ZLIB Threads::Threads PUBLIC fmt::fmt OpenCL::OpenCL)
