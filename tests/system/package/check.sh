#!/usr/bin/env bash
# Builds Steep in several ways, and uses each from a project outside the checkout.
# Takes a folder in which GCC has built the static library, and a number of jobs.
set -euo pipefail
source=$(cd "$(dirname "$0")/../../.." && pwd)
built=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source/tests/system/package" consumer
cp "$source/demos/option.hpp" consumer
export STEEP_CACHE_DIR=$scratch/cache CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=$2

quietly() { "$@" >log 2>&1 || { cat log; exit 1; }; }
# Takes a source folder, a build folder and arguments for CMake.
build() { quietly cmake -S "$1" -B "$2" "${@:3}" && quietly cmake --build "$2"; }
library=(-DSTEEP_BUILD_TESTS=OFF -DSTEEP_BUILD_DEMOS=OFF -DSTEEP_BUILD_BENCHMARKS=OFF -DSTEEP_WERROR=ON
  -DCMAKE_UNITY_BUILD=ON)
# Takes the way's name, the lines to compare, and the program.
expect() {
  "${@:3}" >output
  diff <(grep -E "$2" output) <(cat consumer/expected.txt{,} | grep -E "$2")
  echo "passed: $1"
}

quietly cmake --install "$built" --prefix "$scratch/first"
mv first moved
# A path starts with a slash and a letter, after something that cannot end a folder's name or a variable.
if grep -rE '(^|[ ";=]|-[LI])/[[:alpha:]]' --include='*.cmake' --include='*.pc' moved; then
  echo "the installed files hold absolute paths"
  exit 1
fi
build consumer by-cmake -DCMAKE_PREFIX_PATH="$scratch/moved"
expect "find_package after a move (GCC, static)" . by-cmake/consumer
OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 quietly by-cmake/mpi_consumer
echo "passed: the component mpi"

read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find moved -name steep.pc)") pkg-config --cflags --libs steep)
g++ -std=c++20 consumer/consumer.cpp "${flags[@]}" -o by-pkg-config
expect "pkg-config" . ./by-pkg-config
# Each installed header compiles by itself, but for the two that need the headers of MPI and Eigen.
find moved/include/steep -maxdepth 1 -name '*.hpp' ! -name mpi.hpp ! -name eigen.hpp -print0 |
  xargs -0 -n 1 -P "$2" g++ -std=c++20 -fsyntax-only -Imoved/include -x c++ /dev/null -include
echo "passed: each header by itself"
# The program's own arithmetic on the option's parameters may change.
for compiler in g++ clang++; do
  "$compiler" -std=c++20 -O3 -march=native -ffast-math consumer/consumer.cpp "${flags[@]}" -o fast-math
  expect "$compiler -ffast-math" '^(bits|product)' ./fast-math
done

# Without optimisation, these two take a third of the time.
build "$source" clang-shared "${library[@]}" -DCMAKE_CXX_COMPILER=clang++ -DBUILD_SHARED_LIBS=ON \
  -DCMAKE_BUILD_TYPE=None -DSTEEP_WITH_CLBLAST=OFF
quietly cpack --config clang-shared/CPackConfig.cmake -B debs
dpkg-deb --field debs/libsteep-dev_*.deb Depends | grep -q 'libfmt-dev'
dpkg-deb --extract debs/libsteep-dev_*.deb root
[[ -s root/usr/share/doc/steep/THIRD_PARTY_NOTICES ]]
quietly root/usr/bin/steep-info
build consumer by-deb -DCMAKE_PREFIX_PATH="$scratch/root/usr" -DCMAKE_CXX_COMPILER=clang++
expect "a Debian package (Clang, shared)" . by-deb/consumer
# The objects are the same, so this only links.
build "$source" clang-shared -DBUILD_SHARED_LIBS=OFF
quietly cmake --install clang-shared --prefix clang-static
build consumer by-clang -DCMAKE_PREFIX_PATH="$scratch/clang-static" -DCMAKE_CXX_COMPILER=clang++
expect "find_package (Clang, static)" . by-clang/consumer

build consumer by-fetching -DSTEEP_URL="file://$source" -DSTEEP_TAG="$(git -C "$source" rev-parse HEAD)" \
  -DCMAKE_CXX_COMPILER=g++ -DBUILD_SHARED_LIBS=ON -DSTEEP_WITH_CBLAS=OFF -DSTEEP_WITH_MPI=OFF -DCMAKE_UNITY_BUILD=ON
expect "FetchContent of the last commit (GCC, shared, no MPI)" . by-fetching/consumer
