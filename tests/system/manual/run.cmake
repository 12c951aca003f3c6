# Runs the samples of PAGE in FOLDER/work, and compares what they print with FOLDER/expected.
# STATEMENTS is the program that runs the page NAME, if it has any. Each of PROGRAMS is line=path.
cmake_minimum_required(VERSION 3.21)

set(work ${FOLDER}/work)
set(printed ${FOLDER}/printed)
file(REMOVE_RECURSE ${work} ${printed})
file(MAKE_DIRECTORY ${work} ${printed})
# The manual shows what the default settings give.
unset(ENV{STEEP_ENGINE})
unset(ENV{STEEP_MATH})

if(STATEMENTS)
  execute_process(COMMAND ${STATEMENTS} ${NAME} ${printed} WORKING_DIRECTORY ${work} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    file(GLOB begun RELATIVE ${printed} ${printed}/*.txt)
    list(SORT begun COMPARE NATURAL)
    list(POP_BACK begun last)
    string(REPLACE ".txt" "" line "${last}")
    message(FATAL_ERROR "${PAGE}:${line}: the sample failed: ${status}")
  endif()
endif()

foreach(program IN LISTS PROGRAMS)
  string(REGEX MATCH "^([0-9]+)=(.*)$" program ${program})
  set(line ${CMAKE_MATCH_1})
  execute_process(COMMAND ${CMAKE_MATCH_2} WORKING_DIRECTORY ${work} OUTPUT_FILE ${printed}/${line}.txt
                  RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${PAGE}:${line}: the program failed: ${status}")
  endif()
endforeach()

file(GLOB outputs ${FOLDER}/expected/*.txt)
foreach(output IN LISTS outputs)
  get_filename_component(line ${output} NAME_WE)
  file(READ ${output} expected)
  file(READ ${printed}/${line}.txt actual)
  if(NOT actual STREQUAL expected)
    message("The page shows:\n${expected}The sample printed:\n${actual}")
    message(SEND_ERROR "${PAGE}:${line}: the output differs")
  endif()
endforeach()
