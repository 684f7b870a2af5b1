#!/usr/bin/env bash
# Usage: compile-cases.sh TARGET FILE... Each file must give a valid binary, or only errors that name what the
# target lacks. The last line has the counts. It is a failure too if nothing compiled.
set -euo pipefail

target=$1 compiled=0 refused=0 failed=0
for case in "${@:2}"; do
  status=0
  output=$(spirvify --target "$target" "$case" -o - 2>&1 >/dev/null) || status=$?
  errors=$(grep 'error: ' <<<"$output" || true)
  if ((status == 0)); then
    ((++compiled))
  elif ((status == 1)) && ! grep -qv 'needs .*, which the target lacks' <<<"$errors"; then
    echo "REFUSED $case"
    ((++refused))
  else
    printf 'FAIL %s (exit status %d)\n%s\n' "$case" "$status" "$output"
    ((++failed))
  fi
done
echo "$compiled compiled, $refused refused, $failed failed"
((compiled > 0 && failed == 0))
