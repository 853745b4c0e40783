#!/usr/bin/env bash
# What carries rows between devices: test_transports.sh BUILD RETINA MPIEXEC mock|gpu
set -euo pipefail
# shellcheck source=tests/cluster/support.sh
source "$(dirname "$0")/support.sh"

if [[ $4 == gpu ]]; then
  export PHORUS_DEVICE=gpu CUDA_VISIBLE_DEVICES=0
  if ! "$phorus" doctor >/dev/null 2>&1 && [[ -z ${PHORUS_TEST_NEEDS_GPU:-} ]]; then
    echo "SKIPPED: there is no GPU"
    exit 77
  fi
  links=NCCL
  linked=("$here/as_own_host.sh")
  broken=("$here/as_own_host.sh" env NCCL_NET=absent)
else
  acts=$build/cluster_acts_mock
  links="mock links"
  linked=(env TEST_LINKS=whole)
  broken=(env TEST_LINKS=broken)
fi
staged="MPI through pinned memory"
touch rolled.go

ranks_with() { # ranks_with SPAN DETAIL
  jq --arg name "$1" --arg detail "$2" \
    '[.traceEvents[] | select(.ph == "X" and ($name == "" or .name == $name) and (.args | tostring | contains($detail))) | .pid] | unique | length' trace.json
}

carried_by() { # carried_by TRANSPORT RANKS COMMAND...: the acts check their own results
  local transport=$1 ranks=$2 kind
  shift 2
  PHORUS_EXPLAIN=1 PHORUS_TRACE=trace.json on "$ranks" "$@" "$acts" dilate=3 histogram roll=200 2>plan || fail "$(cat plan)"
  for kind in "halo exchange" broadcast; do
    check grep -q "^  $kind #[0-9]*: [0-9]* bytes by $transport" plan
    check test "$(ranks_with "$kind" "by $transport")" = "$ranks"
  done
  check test "$(ranks_with gather "by $transport")" -ge $((ranks - 1))
  check test "$(ranks_with "" "during a transfer")" = "$ranks"
}

carried_by "$links" 3 "${linked[@]}"
check test "$(ranks_with combine "by $links")" = 3

# Rows that are passed on wait until they have arrived.
PHORUS_TEST_HOSTS=abcb PHORUS_CLUSTERS='a;b,c' carried_by "$links" 4 "${linked[@]}"
PHORUS_TEST_HOSTS=abcb PHORUS_CLUSTERS='a;b,c' carried_by "$staged" 4 env

carried_by "$staged" 2 "${broken[@]}"
PHORUS_TRANSPORT=mpi carried_by "$staged" 2 "${linked[@]}"
PHORUS_EXPLAIN=1 PHORUS_MEMORY=2M on 2 "${linked[@]}" "$acts" roll=200 2>plan
check grep -q "goes by MPI after all" plan

# An image that would outgrow the device's budget grows in host memory.
PHORUS_TRACE=trace.json PHORUS_MEMORY=2M on 2 "$acts" roll=200
check test "$(ranks_with broadcast "bytes in")" = 2
check test "$(ranks_with broadcast "by $staged")" = 0

refused 1 'it shares a GPU with rank 0' 2 env PHORUS_TRANSPORT=nccl "$acts"
refused 1 'the ranks do not use GPUs' 2 env PHORUS_DEVICE=cpu PHORUS_TRANSPORT=nccl "$phorus" doctor
if [[ $4 == gpu ]]; then
  check grep -q '^NCCL is not used: .*shares a GPU' <(on 2 "$phorus" doctor)
fi

echo "$checks checks passed"
