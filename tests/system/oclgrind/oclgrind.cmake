# Runs one PART of the WORKLOAD under OCLGRIND. Any report fails, except in the part that must cause one.
include(${CMAKE_CURRENT_LIST_DIR}/../../support/expect.cmake)

if(NOT OCLGRIND AND DEFINED ENV{CI})
  message(FATAL_ERROR "CI must have Oclgrind")
elseif(NOT OCLGRIND)
  message("Skipped: this system has no Oclgrind")
  return()
endif()
set(ENV{STEEP_KERNEL_SHAPE} ${SHAPE})
set(ENV{STEEP_CACHE_DIR} off)
# Oclgrind loads its library ahead of a sanitizer's.
set(ENV{ASAN_OPTIONS} verify_asan_link_order=0)
foreach(variable STEEP_DEVICE STEEP_LOG STEEP_PROFILE)
  unset(ENV{${variable}})
endforeach()

# Oclgrind 21.10 lacks three LLVM intrinsics: the optimiser's rotation, the alias scopes of inlined functions,
# and vector reductions. Unoptimised code also makes every access that the source spells.
set(ENV{OCLGRIND_BUILD_OPTIONS} "-cl-opt-disable -Dalways_inline=unused -D__builtin_reduce_or(x)=-any(x)")
run(0 ${OCLGRIND} --data-races --uniform-writes --max-errors 10 ${WORKLOAD} ${PART})
expect(output "device: Oclgrind")
if(PART STREQUAL "race")
  expect(errors "data race")
else()
  expect_no(errors ".")
endif()
