# Builds everything under the sanitizers that STEEP_SANITIZE names. Any report ends the program.

# Called once the library's targets exist, and before those of the programs.
function(steep_lighten_sanitizers)
  if(NOT STEEP_SANITIZE STREQUAL "address")
    return()
  endif()
  # With its words in memory, the interpreter's generator would take four times as long.
  target_compile_options(steep_rng_layer PRIVATE -O2 -fno-sanitize-address-use-after-scope)
  # Outside the library, in other libraries' templates, these checks would double the time of the build.
  add_compile_options(-O0 -g0 -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow
                      -fno-sanitize-address-use-after-scope)
endfunction()

if(STEEP_SANITIZE STREQUAL "address")
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(STEEP_SANITIZE STREQUAL "thread")
  set(sanitizer_flags -fsanitize=thread)
elseif(STEEP_SANITIZE)
  message(FATAL_ERROR "STEEP_SANITIZE is '${STEEP_SANITIZE}', but must be address or thread.")
else()
  return()
endif()
# The optimiser takes long over instrumented code.
add_compile_options(${sanitizer_flags} -Og -g1 -fno-omit-frame-pointer)
add_link_options(${sanitizer_flags})
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=gold STEEP_HAS_GOLD)
if(STEEP_HAS_GOLD)
  add_link_options(-fuse-ld=gold)
endif()

# Every program links this.
add_library(steep_sanitized OBJECT tests/support/sanitizer_options.cpp)
target_compile_features(steep_sanitized PRIVATE cxx_std_20)
