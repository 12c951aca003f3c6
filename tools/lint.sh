#!/usr/bin/env bash
# Checks all C++ and Python in the repository. Takes a configured build folder and a number of jobs.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
jobs=$2

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

echo "clang-format"
tools/format.sh --dry-run --Werror

echo "ruff and mypy"
venv=$build/lint-venv
[[ -x $venv/bin/mypy ]] || python3 -m venv "$venv"
"$venv/bin/pip" install -q --disable-pip-version-check ruff mypy mpmath numpy
sources '*.py' '*.pyi' | xargs -0 "$venv/bin/ruff" check --no-cache
sources '*.py' '*.pyi' | xargs -0 "$venv/bin/ruff" format --no-cache --check
sources '*.py' '*.pyi' ':!tests' | xargs -0 "$venv/bin/mypy" --strict --ignore-missing-imports --cache-dir "$build/mypy"
"$venv/bin/python" -B tools/derive_coefficients.py --check

echo "clang-tidy"
# A unity build's units stand for the sources that they include. They lie in the build folder, so the settings go there too.
cp --parents .clang-tidy tests/.clang-tidy "$build"
mapfile -t units < <(sed -n 's|^ *"file": "\(.*/Unity/.*\)".*|\1|p' "$build/compile_commands.json" |
  grep -v /nanobind-static.dir/)
# A released demo passed when it was frozen, and cannot change.
mapfile -t others < <(sources '*.cpp' ':!tests/release/*/demos/*' | tr '\0' '\n' |
  grep -vxFf <(sed -n "s|^#include \"$PWD/\(.*\)\"|\1|p" /dev/null "${units[@]}"))
# It counts the warnings that it hides in system headers, which is only noise. libstdc++ 12 uses what it deprecates.
printf '%s\0' "${units[@]}" "${others[@]}" |
  xargs -0 -n 1 -P "$jobs" "${CLANG_TIDY:-clang-tidy}" -p "$build" --quiet --extra-arg=-Wno-unknown-warning-option \
    --extra-arg=-Wno-deprecated-declarations 2> >(grep -v 'warnings\? generated' >&2)
