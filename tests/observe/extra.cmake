# Tests of whole programs: steep-info, the demos, and the generated kernels under Oclgrind.

set(observe_scripts ${CMAKE_CURRENT_LIST_DIR})
function(steep_script_test name script)
  list(TRANSFORM ARGN PREPEND -D)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} ${ARGN} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/scratch/${name}
                                -P ${observe_scripts}/${script}.cmake)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_REGULAR_EXPRESSION "^Skipped: ")
endfunction()

foreach(part ListsDevicesAndSaysWhyOneIsTheDefault TestsTheDeviceThenShowsAndClearsTheCache
             ExplainsItsOptionsAndItsFailures)
  steep_script_test(SteepInfo.${part} steep_info TOOL=$<TARGET_FILE:steep-info> PART=${part})
endforeach()

# `answer` is a pattern for the start of what the demo prints.
function(steep_second_run demo flags answer)
  steep_script_test(SecondRun.BuildsNothing/${demo} second_run DEMO=$<TARGET_FILE:${demo}> FLAGS=${flags} ANSWER=${answer})
endfunction()
if(STEEP_BUILD_DEMOS)
  steep_second_run(pi "--points 100000" "3.1")
  steep_second_run(option "--paths 50000 --steps 20" "2.[01]")
  steep_second_run(cg "--size 64" "(1|0.999)")
  steep_second_run(kirchhoff "--samples 512 --traces 32 --output second_run.png" "0.9")
  steep_second_run(tiled_matmul "--size 37 --tile 8" "0[^.]")
endif()

find_program(STEEP_OCLGRIND oclgrind)
add_executable(oclgrind_workload ${observe_scripts}/oclgrind/workload.cpp)
steep_set_options(oclgrind_workload)
target_compile_options(oclgrind_workload PRIVATE -O0)
target_include_directories(oclgrind_workload PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(oclgrind_workload PRIVATE steep::steep)
set(under_oclgrind oclgrind OCLGRIND=${STEEP_OCLGRIND} WORKLOAD=$<TARGET_FILE:oclgrind_workload>)
steep_script_test(Oclgrind.ReportsARace ${under_oclgrind} SHAPE=gpu PART=race)
foreach(shape cpu gpu)
  foreach(part maps views reductions collectives loops)
    steep_script_test(Oclgrind.FindsNothing/${part}_${shape} ${under_oclgrind} SHAPE=${shape} PART=${part})
  endforeach()
endforeach()
