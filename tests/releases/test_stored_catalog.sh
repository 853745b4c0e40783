#!/usr/bin/env bash
# Each release's catalogue opens whole, from SQLite or else from PHORUS_TEST_MONGODB: test_stored_catalog.sh BUILD RETINA MPIEXEC
set -euo pipefail
# shellcheck source=tests/releases/support.sh
source "$(dirname "$0")/support.sh"

finds() { # finds NAME OPTION...
  ends_with 0 "$phorus" catalog find --paths "${@:2}"
  check test "$(cat stdout)" = "/archive/$1"
}

for release in "${releases[@]}"; do
  restore "$release"
  export PHORUS_CATALOG=catalog.sqlite
  if [[ ${PHORUS_TEST_MONGODB:-} ]]; then
    PHORUS_CATALOG=$PHORUS_TEST_MONGODB/release_$(basename "$release" | tr . _)
    check "$build/load_mongodb" "$PHORUS_CATALOG" <catalog.mongodb.jsonl
  fi
  prints expected/scenes.json catalog find

  # These go through the stored indexes.
  finds alps.SAFE --box 10,46.5,10.1,46.6
  finds alps.SAFE --box 10,46.5,10.1,46.6 --date 2024-03-09
  finds date_line.hdf --box -170,-10,-169,-9
  finds date_line.hdf --date 2012
  finds pole.tif --box 0,85,1,86

  ends_with 0 "$phorus" catalog update /archive/pole.tif --quality 1
  finds pole.tif --min-quality 0.9 --box 0,85,1,86
done
echo "$checks checks passed"
