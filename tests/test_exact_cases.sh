#!/usr/bin/env bash
# Operations that have the same bits on every back end: test_exact_cases.sh DIGESTS OTHER_DIGESTS
set -euo pipefail
if [[ ! -s $2 ]]; then
  echo "SKIPPED: that back end has not run here"
  exit 77
fi
exact=' exact | on operands | cast | reduction | nearest rotation '
(($(grep -cE "$exact" "$1") > 600))
diff <(grep -E "$exact" "$1") <(grep -E "$exact" "$2")
