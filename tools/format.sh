#!/usr/bin/env bash
# Runs clang-format, with the given arguments, on all C++ in the repository.
set -euo pipefail
cd "$(dirname "$0")/.."
git ls-files -z --cached --others --exclude-standard -- '*.cpp' '*.hpp' '*.h' |
  xargs -0 "${CLANG_FORMAT:-clang-format-22}" "$@"
