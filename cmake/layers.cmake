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
# Takes a folder, and then USES and the folders of the layers that it may include. The target of core/ir is
# steep_core_ir_layer.
function(steep_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  string(REPLACE / _ name ${folder})
  # The only include path is a folder with a link to each of those layers, so what they use in turn stays hidden.
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(REMOVE_RECURSE ${view})
  foreach(seen IN LISTS folder layer_USES)
    cmake_path(GET seen PARENT_PATH parent)
    file(MAKE_DIRECTORY ${view}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${seen} ${view}/${seen} SYMBOLIC)
  endforeach()

  set(target steep_${name}_layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  add_library(${target} OBJECT ${sources})
  steep_set_layer_options(${target})
  if(TARGET steep_headers)
    target_precompile_headers(${target} REUSE_FROM steep_headers)
  endif()
  target_include_directories(${target} PRIVATE ${view} ${PROJECT_SOURCE_DIR}/include)
  set(steep_layers ${steep_layers} ${target} PARENT_SCOPE)
endfunction()

# From the bottom up. core/math has only headers, and so no target.
steep_layer(core/support)
steep_layer(core/ir USES core/support core/math)
steep_layer(core/passes USES core/support core/ir)
steep_layer(rng USES core/math core/support)
steep_layer(interp USES core/support core/ir core/passes rng)
steep_layer(jit/source USES core/support core/ir)
steep_layer(jit/plan USES core/support core/ir core/passes jit/source)
steep_layer(jit/kernel USES core/ir jit/source)
steep_layer(jit/emit USES core/support core/ir jit/source jit/plan jit/kernel)
steep_layer(jit/device USES core/support jit/source)
steep_layer(jit/library USES core/support core/ir jit/source jit/device)
steep_layer(jit/engine USES core/support core/ir core/passes jit/source jit/plan jit/emit jit/device jit/library)
steep_layer(lib/trace USES core/support core/ir)
steep_layer(lib/tiles USES core/support core/ir core/passes interp jit/device jit/engine)
steep_layer(lib/runtime USES core/support core/ir core/passes interp jit/device jit/engine lib/trace lib/tiles)
steep_layer(lib/language USES core/support core/ir core/passes lib/trace lib/runtime)
steep_layer(lib/inline USES core/support core/ir jit/device lib/trace lib/runtime lib/language)
steep_layer(lib/multigrid USES core/support core/ir lib/language)
steep_layer(lib/files USES core/support core/ir)
steep_layer(lib/dense USES core/support core/ir lib/trace lib/language)
steep_layer(lib/solve USES core/support core/ir lib/trace)

target_include_directories(steep_core_support_layer SYSTEM PRIVATE ${STEEP_FAST_FLOAT_DIR} ${STEEP_JSON_DIR}
                                                                   ${STEEP_XXHASH_DIR})
target_include_directories(steep_rng_layer SYSTEM PRIVATE ${STEEP_RANDOM123_DIR})
target_include_directories(steep_jit_device_layer SYSTEM PRIVATE ${STEEP_CLHPP_DIR})
target_link_libraries(steep_jit_device_layer PRIVATE OpenCL::OpenCL)
target_include_directories(steep_lib_language_layer SYSTEM PRIVATE ${STEEP_BOOST_DIR})
target_link_libraries(steep_lib_inline_layer PRIVATE OpenCL::OpenCL)
target_include_directories(steep_lib_files_layer SYSTEM PRIVATE ${STEEP_FAST_FLOAT_DIR})
target_link_libraries(steep_lib_files_layer PRIVATE ZLIB::ZLIB)

# Kernels are built at run time, on machines with no source tree and no Random123.
file(GLOB_RECURSE steep_embedded CONFIGURE_DEPENDS core/math/*.cl rng/*.cl jit/*.cl)
foreach(header philox.h threefry.h array.h u01fixedpt.h features/compilerfeatures.h features/openclfeatures.h features/sse.h)
  list(APPEND steep_embedded ${STEEP_RANDOM123_DIR}/Random123/${header})
endforeach()
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${steep_embedded}" -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${steep_embedded} cmake/embed.cmake
  COMMENT "Embedding OpenCL sources"
  VERBATIM)
target_sources(steep_jit_source_layer PRIVATE ${PROJECT_BINARY_DIR}/embedded.cpp)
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
target_link_libraries(steep PRIVATE ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS} PUBLIC fmt::fmt OpenCL::OpenCL)
