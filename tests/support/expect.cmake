# What the scripts of steep_script_test share.

# Runs a command, and leaves what it printed in `output` and `errors`.
function(run expected_status)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT status STREQUAL expected_status)
    message(FATAL_ERROR "${ARGN} gave ${status}, not ${expected_status}:\n${output}${errors}")
  endif()
  set(output "${output}" PARENT_SCOPE)
  set(errors "${errors}" PARENT_SCOPE)
endfunction()

function(expect variable pattern)
  if(NOT "${${variable}}" MATCHES "${pattern}")
    message(FATAL_ERROR "'${pattern}' is missing from:\n${${variable}}")
  endif()
endfunction()

function(expect_no variable pattern)
  if("${${variable}}" MATCHES "${pattern}")
    message(FATAL_ERROR "'${pattern}' should not be in:\n${${variable}}")
  endif()
endfunction()
