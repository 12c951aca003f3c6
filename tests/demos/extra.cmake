find_package(Eigen3 REQUIRED NO_MODULE)
target_link_libraries(demos_test PRIVATE Eigen3::Eigen)

# The programs themselves, as a user runs them.
function(steep_demo_test name expected)
  add_test(NAME Demo.${name} COMMAND ${ARGN})
  set_tests_properties(Demo.${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected} ENVIRONMENT STEEP_CACHE_DIR=off)
endfunction()

if(STEEP_BUILD_DEMOS)
  # For demos whose kernels take seconds to build. demos_test compares their bits on the two engines.
  set(interpreted ${CMAKE_COMMAND} -E env STEEP_ENGINE=interpreter)
  steep_demo_test(PiPrintsEveryDigit "device: .*time: .*known: .*answer: 3\\.14[0-9][0-9][0-9][0-9][0-9]" pi --points 4000000)
  steep_demo_test(OptionPrices "answer: 2\\.1[2-4]" option --paths 400000 --steps 20)
  steep_demo_test(CgSolves "answer: (1|0\\.9999|1\\.0000)" cg --size 100)
  steep_demo_test(KirchhoffFocuses "focus: sample 128 of trace 32.*picture" kirchhoff --samples 256 --traces 64)
  steep_demo_test(StoltFocuses "answer: 6\n.*focus: sample 128 of trace 32.*picture"
                  ${interpreted} $<TARGET_FILE:stolt> --samples 256 --traces 64)
  steep_demo_test(WaveArrivesOnTime "step 350 of 350.*direct wave: 0\\.20[0-9] s.*known: 0\\.200 s.*wave\\.png.*wave\\.npy"
                  wave --width 61 --depth 60 --steps 350)
  steep_demo_test(WaveRefusesAnUnstableStep "--dt is 0\\.003 s, which is unstable.* 0\\.00221" wave --dt 0.003)
  steep_demo_test(WaveRefusesACoarseGrid "--frequency is 60 Hz.* 20 Hz" wave --frequency 60)
  steep_demo_test(WaveRefusesASpeedOfZero "--speed must be above 0" wave --speed 0)
  steep_demo_test(CoulombSums "known: 35\\.5796, .*answer: 35\\.579[56]" coulomb --size 9 --atoms 60)
  steep_demo_test(NBodyKeepsItsEnergy "answer: (1|0\\.9999|1\\.0000)" nbody --bodies 60 --steps 4)
  steep_demo_test(BlackScholesPrices "answer: 2\\.133[34]" black_scholes --options 100)
  steep_demo_test(MandelbrotHasItsArea "answer: 1\\.5[0-9]+.*picture" mandelbrot --size 200 --steps 300)
  steep_demo_test(LoopMatmulSums "known: 360, .*answer: 360\n" loop_matmul --size 20)
  steep_demo_test(ExoticsShowTheirErrors "Asian.* \\+- .*known: 5\\.34256.*Heston call +1[5-7]\\." exotics --paths 5000 --f64)
  steep_demo_test(AmericanShowsTheTable "spot 36, volatility 0\\.2 +4\\..*known: 3\\.948" american --paths 200)
  steep_demo_test(RiskShowsGreeksAndTails "delta +0\\.[56].*vega.*rho.*at risk.*shortfall" risk --paths 1000)
  steep_demo_test(LiborShowsThePublishedValue "0\\.3: 224\\.32[234], published: 224\\.323.*swaptions +[45][0-9]\\..* \\+- .*delta.*: 21\\.348, published: 21\\.348.*\n 79 +[0-9.]+ +0\\.0000\n"
                  libor --paths 1000)
  steep_demo_test(LocalVolShowsItsVega "vega: (6[4-9]|7[0-2])\\..*price of 13\\.7510 and a vega of 68\\.070.*picture: local_vol\\.svg"
                  local_vol --flat 0.2 --paths 20000)
  steep_demo_test(LocalVolRefusesAPercentage "--flat is 20, but" local_vol --flat 20)
  steep_demo_test(HestonFourierCalibrates "answer: 16\\.07015491.*found: +0\\.040000 +4\\.000000 +0\\.250000 +1\\.000000 +-0\\.500000.*picture"
                  ${interpreted} $<TARGET_FILE:heston_fourier> --terms 512)
  steep_demo_test(ConvergencePlots "512 .*picture" convergence --paths 512 --seeds 2)
  steep_demo_test(HelpListsTheFlags "--paths.*--steps" option --help)
  steep_demo_test(ASizeOfZeroIsRefused "--points must be at least 1" pi --points 0)
  add_test(NAME Demo.CgSolvesFromFiles COMMAND ${CMAKE_CURRENT_LIST_DIR}/cg_demo.sh $<TARGET_FILE:cg>)

  find_program(STEEP_PYTHON python3)
  set(has_segyio $<IN_LIST:STEEP_HAVE_SEGYIO,$<TARGET_PROPERTY:fwi,COMPILE_DEFINITIONS>>)
  add_test(NAME Demo.FwiTakesFlagsAndFiles COMMAND ${STEEP_PYTHON} -B ${CMAKE_CURRENT_LIST_DIR}/fwi_demo.py)
  set_tests_properties(Demo.FwiTakesFlagsAndFiles PROPERTIES
                       ENVIRONMENT "FWI=$<TARGET_FILE:fwi>;FWI_HAS_SEGYIO=${has_segyio}")
endif()
if(STEEP_BUILD_BENCHMARKS)
  steep_demo_test(TheBenchmarksCheckTheirAnswers "pi +hand-written +[0-9.]+ ms +steep takes [0-9.]+ x\n$" steep-bench --only pi --runs 2)
endif()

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
# After a precompiled header, GCC 12 takes the optimising form of Eigen's prefetch, which does not compile at -O0.
target_compile_definitions(demos_test PRIVATE EIGEN_DONT_VECTORIZE)
