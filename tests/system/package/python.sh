#!/usr/bin/env bash
# Installs the Python package from a wheel and from a git URL, and uses each outside the checkout. Takes a number of jobs.
set -euo pipefail
source=$(cd "$(dirname "$0")/../../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export STEEP_CACHE_DIR=$scratch/cache CMAKE_BUILD_PARALLEL_LEVEL=$1 PIP_DISABLE_PIP_VERSION_CHECK=1
# Without optimisation, each build takes a third of the time.
export SKBUILD_CMAKE_BUILD_TYPE=None
unset PYTHONPATH
mkdir no-drivers

# Takes a name for a new virtual environment, and what to install in it.
install_and_use() {
  python3 -m venv "$1"
  "$1/bin/pip" install -q "$2"
  STEEP_ENGINE=jit "$1/bin/python" "$source/demos/python/pi.py" >with-device
  grep -q '^answer: 3\.14' with-device
  OCL_ICD_VENDORS=$scratch/no-drivers OCL_ICD_FILENAMES='' "$1/bin/python" "$source/demos/python/pi.py" >without 2>advice
  diff with-device without
  grep -q 'pocl-opencl-icd' advice
  ls "$1"/lib/*/site-packages/steep/{py.typed,_core.pyi} >/dev/null
  echo "passed: pip install from $1, with a driver and without"
}

python3 -m venv builder
builder/bin/pip wheel -q --no-deps --wheel-dir wheels "$source"
install_and_use a-wheel wheels/steep-*.whl
install_and_use a-git-url "git+file://$source@$(git -C "$source" rev-parse HEAD)"
