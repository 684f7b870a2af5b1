#!/usr/bin/env bash
# Usage: compile-cases.sh TARGET. Each case must give a valid binary, or only errors that name what the target lacks.
set -euo pipefail

status=0
for case in "$(dirname "$0")"/../../cases/*/*.mlir; do
  errors=$(spirvify --target "$1" "$case" -o - 2>&1 >/dev/null) && continue
  if ! grep -q 'error: ' <<<"$errors" || grep 'error: ' <<<"$errors" | grep -v 'needs .*, which the target lacks'; then
    echo "$case is refused for another reason"
    status=1
  fi
done
exit $status
