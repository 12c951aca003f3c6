# The tests of `./run check`, which CI also runs under the sanitizers: all that needs only the interpreter, and a part
# of the JIT that reaches each of its stages but builds few kernels. They run only under `ctest -C Quick`.

add_custom_target(quick_tests)
# Takes a program's name without _test, the patterns of the tests that it adds to those on the interpreter, and
# ENVIRONMENT. Patterns after a minus leave tests out.
function(steep_quick_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 quick "" "" ENVIRONMENT)
  list(JOIN quick_UNPARSED_ARGUMENTS ":" chosen)
  add_dependencies(quick_tests ${name}_test)
  add_test(NAME Quick.${name} CONFIGURATIONS Quick COMMAND ${name}_test --gtest_filter=*/Interpreter:${chosen})
  set_tests_properties(Quick.${name} PROPERTIES LABELS quick TIMEOUT 1800 ENVIRONMENT "${quick_ENVIRONMENT}")
endfunction()

steep_quick_tests(core *-*/Jit)
steep_quick_tests(language Errors.* Printing.* Arrays.* Types.* Matmul.Batches* Histograms.Include* HistogramEdges.*
                  Sorting.Quantile*)
steep_quick_tests(sparse SparseMatrices.* SparseOnJit.*)
steep_quick_tests(injection LostDevice.* Injection.*Once* Injection.*Lost*)
steep_quick_tests(faults PinnedMemory.* OutsideText.* CacheFolder.* PastALimit.* NegativeNumbers.* Aliases.* NoRoom.*)
steep_quick_tests(growth *_Interpreter OldValues.*-KeptRows.DoNotPin*:TimeSteps.TakeTheMemory*)
steep_quick_tests(inline Argument.* Call.* OpenCL.* Written.*)
steep_quick_tests(jit BuildLog.* Verifier.* Planning.* CacheEntry.*)
steep_quick_tests(tiles OnJit.* Touching.*)
steep_quick_tests(krylov *-*OnJit.*)
steep_quick_tests(rng Streams.*)
steep_quick_tests(multigrid Multigrid.*-*OneCore:*Pyamg*)
steep_quick_tests(dense DenseOnHost.*)
foreach(name complex extend fft numeric scans)
  steep_quick_tests(${name})
endforeach()
steep_quick_tests(loops *-Derivatives.*)
steep_quick_tests(slopes ReducerRules.* Rules.*-*F64:*BothEngines)
steep_quick_tests(demos Plot.*)
steep_quick_tests(fuzz * ENVIRONMENT STEEP_FUZZ_STATEMENTS=4)
steep_quick_tests(release_0_1 *Names.* GoldenFiles.*)
foreach(name files runtime solve trace)
  steep_quick_tests(${name} *)
endforeach()
