#!/usr/bin/env bash
# The GPU's suites under NVIDIA's compute-sanitizer, side by side: compute_sanitizer.sh BUILD [TOOL [SUITE]...]
set -euo pipefail
cd "$1"
tool=${2:-memcheck}
suites=("${@:3}")
if ((${#suites[@]} == 0)); then
  suites=(svd kernel_matrix registration hyperspectral_methods aerosol_solver swath cloud lines agreement)
fi
export PHORUS_DEVICE=gpu PHORUS_TEST_NEEDS_GPU=1 PHORUS_THREADS=1 PHORUS_CACHE=${PHORUS_CACHE:-$PWD/kernel-cache}

commands() {
  local suite share shares=8
  for suite in "${suites[@]}"; do
    if [[ $suite != agreement ]]; then
      echo "./test_$suite"
      continue
    fi
    for ((share = 0; share < shares; share++)); do echo "./test_agreement record /dev/null $share $shares"; done
  done
}

# shellcheck disable=SC2016 # for the inner shell
commands | xargs -P "$(nproc)" -L 1 bash -c '
  if report=$(compute-sanitizer --tool "$0" --error-exitcode 1 "$@" 2>&1); then
    echo "clean under $0, in $SECONDS s: $*"
  else
    printf "FAILED under %s: %s\n%s\n" "$0" "$*" "$(head -n 60 <<<"$report")"
    exit 1
  fi' "$tool"
