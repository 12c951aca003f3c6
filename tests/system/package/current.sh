#!/usr/bin/env bash
# Compiles Steep with current compilers and libraries, and with no precompiled header to hide a missing #include.
# Takes a folder to work in, a number of jobs, and a Clang that has libc++.
set -euo pipefail
source=$(cd "$(dirname "$0")/../../.." && pwd)
mkdir -p "$1"
cd "$1"
clang=$3
export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=$2 STEEP_CACHE_DIR=off

if ! command -v micromamba >/dev/null; then
  echo "This check takes GCC, fmt and Eigen from conda-forge, and so needs micromamba: see mamba.readthedocs.io"
  exit 1
fi
conda=$PWD/conda
[[ -d $conda/include/eigen3 ]] ||
  micromamba create -q -y -p "$conda" -c conda-forge gcc_impl_linux-64=16 gxx_impl_linux-64=16 fmt=12 eigen=5

quietly() { "$@" >log 2>&1 || { cat log; exit 1; }; }
common=(-DSTEEP_BUILD_TESTS=OFF -DSTEEP_BUILD_BENCHMARKS=OFF -DSTEEP_WERROR=ON -DCMAKE_BUILD_TYPE=None
  -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DCMAKE_CXX_SCAN_FOR_MODULES=OFF -Dfmt_DIR="$conda/lib/cmake/fmt"
  -DEigen3_DIR="$conda/share/eigen3/cmake")

# That GCC has a root of its own, in which the system's libraries are not.
multiarch=$(g++ -print-multiarch)
quietly cmake -S "$source" -B gcc "${common[@]}" -DCMAKE_CXX_COMPILER="$(echo "$conda"/bin/*-linux-gnu-g++)" \
  -DCMAKE_LIBRARY_ARCHITECTURE="$multiarch" -DCMAKE_CXX_FLAGS="--sysroot=/ -idirafter /usr/include/$multiarch" \
  -DCMAKE_EXE_LINKER_FLAGS="-B/usr/lib/$multiarch -L/usr/lib/$multiarch -Wl,-rpath-link,/usr/lib/$multiarch"
quietly cmake --build gcc --target steep_mpi steep-info american
quietly gcc/steep-info --self-test
echo "passed: $("$conda"/bin/*-linux-gnu-g++ --version | head -n 1), with $(basename "$conda"/conda-meta/fmt-*.json .json)"

# The compiled fmt belongs to libstdc++.
quietly cmake -S "$source" -B clang "${common[@]}" -DCMAKE_CXX_COMPILER="$clang" -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_CXX_FLAGS="-stdlib=libc++ -DFMT_HEADER_ONLY" -DSTEEP_BUILD_DEMOS=OFF
quietly cmake --build clang
quietly clang/steep-info --self-test
echo "passed: $("$clang" --version | head -n 1), with libc++"
