# Compiles and runs every ```cpp block of README.md and docs/*.md, as one test for each page.
#
# - A block that has `int main` is a whole program. One that includes <steep/mpi.hpp> runs as one process, and is left
#   out without steep::mpi.
# - Any other block is statements, under the headers of statements.cpp.in. Those of a page run in order in nested
#   scopes, so a block may use the variables of an earlier one, or declare their names again.
# - A ```text block with only blank lines between it and a sample is that sample's whole standard output, and is checked.
#   Put a sentence before output that depends on the device.
include(extract.cmake)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

# Leaves an unchanged file alone, so that configuring again builds nothing.
function(steep_write_source path text)
  file(WRITE ${path}.new "${text}")
  file(COPY_FILE ${path}.new ${path} ONLY_IF_DIFFERENT)
  file(REMOVE ${path}.new)
endfunction()

function(steep_sample_program target source library)
  steep_write_source(${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp "${source}")
  add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  steep_set_options(${target})
  # The linter takes every unity unit, and samples are written for readers.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_compile_options(${target} PRIVATE -O0 -Wno-shadow -Wno-sign-conversion -Wno-unused-variable
                         -Wno-unused-but-set-variable)
  target_link_libraries(${target} PRIVATE ${library})
endfunction()

set(page_functions "")
set(page_calls "")
foreach(page IN LISTS pages)
  get_filename_component(name ${page} NAME_WLE)
  string(MAKE_C_IDENTIFIER ${name} name)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(REMOVE_RECURSE ${folder})
  steep_read_samples(${page})

  set(programs "")
  set(statements "")
  set(closers "")
  set(page_environment "")
  foreach(line IN LISTS sample_lines)
    set(code "#line ${line} \"${page}\"\n${code_${line}}")
    if(code MATCHES "int main *\\(")
      set(library steep::steep)
      if(code MATCHES "<steep/mpi\\.hpp>")
        set(library steep::mpi)
        set(page_environment ${mpi_environment})
      endif()
      if(NOT TARGET ${library})
        continue()
      endif()
      # It takes no precompiled header, which would hide a missing #include.
      list(LENGTH programs number)
      steep_sample_program(manual_${name}_${number} "${code}" ${library})
      list(APPEND programs ${line}=$<TARGET_FILE:manual_${name}_${number}>)
    else()
      string(APPEND statements "{\nbegin_sample(\"${line}.txt\");\n${code}")
      string(APPEND closers "}")
    endif()
    if(line IN_LIST output_lines)
      file(WRITE ${folder}/expected/${line}.txt "${output_${line}}")
    endif()
  endforeach()

  set(runner "")
  if(NOT statements STREQUAL "")
    set(runner $<TARGET_FILE:manual_statements>)
    string(APPEND page_functions "void page_${name}() {\n${statements}${closers}\n}\n\n")
    string(APPEND page_calls "  if (page == \"${name}\") return page_${name}(), 0;\n")
  endif()
  if(runner OR programs)
    add_test(NAME Manual.${name}
             COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DNAME=${name} -DFOLDER=${folder} -DSTATEMENTS=${runner}
                     "-DPROGRAMS=${programs}" -P ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
    set_tests_properties(Manual.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${page_environment};STEEP_CACHE_DIR=off")
  endif()
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS statements.cpp.in)
file(READ statements.cpp.in template)
string(CONFIGURE "${template}" source @ONLY)
steep_sample_program(manual_statements "${source}" steep_test_support)
target_precompile_headers(manual_statements REUSE_FROM steep_test_support)
