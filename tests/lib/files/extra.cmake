target_compile_definitions(files_test PRIVATE STEEP_SEEDS="${CMAKE_CURRENT_LIST_DIR}/seeds")
# The tests compress their own files.
find_package(ZLIB REQUIRED)
target_link_libraries(files_test PRIVATE ZLIB::ZLIB)

if(STEEP_BUILD_FUZZERS AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "STEEP_BUILD_FUZZERS needs libFuzzer, so configure with -DCMAKE_CXX_COMPILER=clang++.")
endif()

# A fuzzer holds the parsers and their helpers, and no other part of the library. Without the option its entry point
# is still compiled, so that the compiler and the linter check it.
set(parsers lines.cpp matrix_market.cpp npy.cpp npy_header.cpp npy_type.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/lib/files/)
foreach(format matrix_market npy)
  set(fuzzer fuzz_${format})
  if(STEEP_BUILD_FUZZERS)
    add_executable(${fuzzer} ${CMAKE_CURRENT_LIST_DIR}/properties.cpp ${parsers}
                   ${PROJECT_SOURCE_DIR}/core/support/text.cpp)
    set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_compile_options(${fuzzer} PRIVATE ${sanitizers} -g -D_GLIBCXX_ASSERTIONS)
    target_link_options(${fuzzer} PRIVATE ${sanitizers})
    target_link_libraries(${fuzzer} PRIVATE fmt::fmt)
    target_include_directories(${fuzzer} SYSTEM PRIVATE ${STEEP_FAST_FLOAT_DIR})
  else()
    add_library(${fuzzer} OBJECT)
  endif()
  target_sources(${fuzzer} PRIVATE ${CMAKE_CURRENT_LIST_DIR}/libfuzzer/entry.cpp)
  steep_set_options(${fuzzer})
  target_compile_definitions(${fuzzer} PRIVATE STEEP_FUZZ_CHECK=check_${format})
  target_include_directories(${fuzzer} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
endforeach()
