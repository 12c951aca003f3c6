#!/usr/bin/env bash
# Checks that each statement in misuses.txt gives a short compiler error that names the mistake.
# Usage: misuse.sh COMPILER [FLAG...], where the flags find Steep's headers.
set -euo pipefail
export LC_ALL=C
table=$(dirname "$0")/misuses.txt
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

cat > "$folder/prelude.hpp" << 'END'
#include <steep/all.hpp>
using namespace steep;
extern Arrayf32 f;
extern Arrayi32 i;
extern Mask mask;
extern RNGf32 reals;
extern RNGi32 integers;
extern double* doubles;
END

compile=("$@" -std=c++20 -Werror=unused-result -Werror=unused-value)
if [[ $("$1" --version) == *clang* ]]; then
  compile+=(-fno-caret-diagnostics) precompiled=pch
else
  compile+=(-fno-diagnostics-show-caret) precompiled=gch
fi
"${compile[@]}" -x c++-header "$folder/prelude.hpp" -o "$folder/prelude.hpp.$precompiled"

diagnose() {
  echo "void misuse() { $1 }" | "${compile[@]}" -fsyntax-only -include "$folder/prelude.hpp" -x c++ - 2>&1
}
diagnose 'f = cond(mask, f, i) + rng_normal_make(reals, 4);'

status=0
while IFS=$'\t' read -r name limit pattern statement; do
  if output=$(diagnose "$statement"); then
    fault="it compiles"
  elif ! [[ $(grep -m 1 'error: ' <<< "$output" | sed 's/.*error: //') =~ $pattern ]]; then
    fault="the first error does not match '$pattern'"
  elif (($(wc -l <<< "$output") > limit)); then
    fault="$(wc -l <<< "$output") lines, where $limit are allowed"
  else
    continue
  fi
  printf 'FAILED %s: %s\n%s\n' "$name" "$fault" "$output"
  status=1
done < <(sed -e '/^#/d' -e $'s/ @ /\t/g' "$table")
exit $status
