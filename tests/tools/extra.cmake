# steep-info, as a user runs it.
foreach(part ListsDevicesAndSaysWhyOneIsTheDefault TestsTheDeviceThenShowsAndClearsTheCache
             ExplainsItsOptionsAndItsFailures)
  steep_script_test(SteepInfo.${part} steep_info TOOL=$<TARGET_FILE:steep-info> PART=${part})
endforeach()

add_test(NAME Tuner.StoresItsWinners COMMAND steep-info --tune)
set_tests_properties(Tuner.StoresItsWinners PROPERTIES PASS_REGULAR_EXPRESSION "the defaults.*stored in"
                     ENVIRONMENT STEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/tuning)
