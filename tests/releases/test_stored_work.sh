#!/usr/bin/env bash
# Each release's runs, batch jobs, history and model open whole, and go on: test_stored_work.sh BUILD RETINA MPIEXEC
set -euo pipefail
# shellcheck source=tests/releases/support.sh
source "$(dirname "$0")/support.sh"

# Its master was killed before it recorded the last success. Nothing that was done is done again.
resume_run() {
  prints expected/run.json jobs status run/flow.json
  truncate -s 1M run/large
  touch -d @1700000000.5 run/large run/mended
  ends_with 0 "$phorus" jobs run run/flow.json --json
  holds stdout '.up_to_date == 5 and .done == 2'
}

# One job has finished, and the script of the other was still in the queue.
resume_batch() {
  prints expected/batch.json jobs status batch/flow.json
  check sh "$(grep -l TASK=queued batch/flow.run/phorus-jobs/*.sh)"
  ends_with 0 "$phorus" jobs run batch/flow.json --json
  holds stdout '.up_to_date == 2'
}

# A task without a type is known by a mark of its workflow's path, and this path is the same everywhere.
use_history() {
  prints expected/models.json jobs estimates --history history.sqlite
  ends_with 0 "$phorus" jobs plan /dev/stdin --speeds 1 --kinds node --history history.sqlite --json \
    <<<'{"tasks": [{"id": "untyped"}]}'
  holds stdout '.makespan == 42'
}

use_model() {
  ends_with 0 "$phorus" calc 'stack(x(a), y(a), x(a) + 2 * y(a))' a="$retina" --window 0,0,4,3 -o cube.tif
  ends_with 0 "$phorus" pca cube.tif --model model.csv -o scores.tif
  prints expected/scores.json stats scores.tif
}

run_series() {
  if ! "$phorus" aod simulate --from 2012-04-01 --region 114,37,115,38 -o granules >stdout 2>stderr; then
    check grep -q 'without the HDF4' stderr
    return
  fi
  ends_with 0 "$phorus" jobs run series/workflow.json
  ends_with 0 "$phorus" stats series/aod.2012-04-01.tif --json
  holds stdout '.width == 20 and .bands[0].valid > 100'
}

layout() { sqlite3 "$1" 'PRAGMA user_version' 'SELECT sql FROM sqlite_master ORDER BY name'; }

for release in "${releases[@]}"; do
  restore "$release"
  resume_run
  resume_batch
  use_history
  use_model
  run_series
done

# What is written today is the latest release's format. If this fails, see "Stored formats" in docs/development.md.
restore "${releases[-1]}"
echo '{"tasks": [{"id": "new", "shell": "true"}]}' >new.json
ends_with 0 "$phorus" jobs run new.json --history new-history.sqlite
ends_with 0 "$phorus" catalog add /new --no-read --catalog new-catalog.sqlite
check diff <(layout run/flow.run/phorus-run.sqlite) <(layout new.run/phorus-run.sqlite)
check diff <(layout history.sqlite) <(layout new-history.sqlite)
check diff <(layout catalog.sqlite) <(layout new-catalog.sqlite)

# A later release's files are refused, and stay. The databases' own tests try that for them.
for file in run/flow.run/phorus-logs/.*.receipt batch/flow.run/phorus-jobs/*.note; do
  printf '\143' | dd of="$file" conv=notrunc status=none
  for command in status run; do
    refused 1 "${file##*/} has format version 99" 1 "$phorus" jobs $command "${file%%/*}/flow.json"
  done
  check test -e "$file"
done
refused 1 'use a newer phorus' 1 "$phorus" aod task publish version=99
echo "$checks checks passed"
