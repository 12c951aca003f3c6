#!/usr/bin/env bash
# Takes mpiexec and the program of mistakes.cpp.
set -euo pipefail
export LC_ALL=C
mpiexec=$1 program=$2

# Takes whether the job succeeds, a mistake, and a pattern for the sorted output.
expect() {
  local succeeded=yes output
  output=$(timeout 120 "$mpiexec" -n 3 "$program" "$2" 2>&1 | sort) || succeeded=no
  [[ $succeeded == "$1" && $output =~ $3 ]] || { echo "'$2' should give '$3' (success: $1), but gave: $output"; exit 1; }
}

# PoCL can show one processor as several devices.
STEEP_DEVICE=portable POCL_DEVICES='basic basic' expect yes none 'rank 0 has device 0.rank 1 has device 1.rank 2 has device 0'

export STEEP_ENGINE=interpreter
expect yes 'all throw' "caught: the application's own"
expect yes intercommunicator 'World refused: .*is an intercommunicator'
expect yes funneled 'World refused: .*MPI_THREAD_SERIALIZED.*sum refused: .*MPI_THREAD_SERIALIZED.*then: 9000'
expect yes serialized '^(second thread: 9000.){3}then: 9000'
expect no throws 'rank 2 is in the end of its World, by an exception, but rank 0 is in a Partition of 9000'
expect no leaves 'rank 2 is in the end of its World, but rank 0'
expect no total 'rank 2 is in a Partition of 9001, but rank 0 is in a Partition of 9000'
expect no shape 'rank 2: sum failed: the array has the shape 5'
expect no index 'rank 2: sum failed: .*1000000'
expect no type 'rank 2 is in sum of 9000 f64.*rank 0 is in sum of 9000 f32'
expect no collective 'rank 2 is in max of 9000 f32.*rank 0 is in sum'
expect no product 'rank 2 is in matmul with 3 entries.*rank 0 is in sum'
expect no 'gradient: local sum' 'gradient failed: it would go through .sum. on an array that is split'
expect no 'gradient: local factor' 'gradient failed: .* differs from that of rank 0'
expect no 'gradient: gathered' 'gradient failed: .*a gather over MPI cannot be differentiated'
expect no 'gradient: split parameter' 'gradient failed: a parameter is used as this process.s part'
expect no 'gradient: parameters' 'rank 2: gradient failed: the function.s value differs'
STEEP_MPI_TIMEOUT=3 expect no sleeps 'sum of 9000 f32 .* has waited for 3 s for rank 2'
STEEP_MPI_TIMEOUT=soon expect yes sleeps "caught: STEEP_MPI_TIMEOUT: 'soon' is not a number"
