#!/usr/bin/env bash
# Each kind of break is caught, in a copy of the source: test_breaks.sh BUILD RETINA MPIEXEC
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/commands_support.sh
source "$here/../commands_support.sh"

mkdir -p tests/interface src build
cp -r "$here/../../include" .
touch tests/interface/record.txt
echo 'getenv("PHORUS_OLD")' >src/settings.c
ln -s "$build/libphorus.so" build
"$phorus" lines --help >lines.txt
printf 'Usage: phorus COMMAND [ARGUMENT]...\n\n  lines  Finds.\n  gone  Goes.\n' >overview.txt
# shellcheck disable=SC2016
printf '#!/bin/sh\nif [ "$1" = --help ]; then cat overview.txt; else cat lines.txt; fi\n' >build/phorus
printf '#!/bin/sh\ncat printed.txt\n' >tests/interface/print_json.sh
chmod +x build/phorus tests/interface/print_json.sh
cat >printed.txt <<'END'
lines: {"max": 1.5, "valid": 1, "mean": 2, "bands": [{"min": 1}]}
gone: {"count": 1}
PHORUS_STATS: {"gathers": 1}
END
echo 'THRESHOLD(red_min, 0.08)' >src/thresholds.def

compare() { "$here/run.sh" build --source . --compiler "$CC" "$@" >said; }
fails() { ! compare "$@"; }
says() { check grep -qE -- "^$1" said; }
compare --record || exit
cp tests/interface/record.txt before.txt

# Additions, which need only be recorded.
sed -i 's/^} ph_init_options;/int64_t appended;\n&/' include/phorus/runtime.h
sed -i 's/^} ph_border;/, PH_BORDER_NEW\n&/' include/phorus/types.h
sed -i 's/ph_free(ph_image image)/ph_free(ph_image renamed)/' include/phorus/runtime.h
sed -i 's/conv2d|convrot/conv2d|convrot|new/' lines.txt
sed -i 's/"mean": 2/"mean": null, "more": true/' printed.txt
check fails
says 'new: field ph_init_options.appended'
says 'new: enum PH_BORDER_NEW: 4'
says 'new: key lines .more: boolean'
says 'new: choice lines --method new'
says '.*run scripts/record-interface'
check compare --allow-additions

# Breaks, which cannot be recorded.
sed -i 's/^    bool use_communicator;/&\nbool inserted;/; /int ph_finalize(void)/d; s/int ph_free(/long ph_free(/' include/phorus/runtime.h
sed -i 's/^#define PH_WORKER_DONE 2/#define PH_WORKER_DONE 3\nPH_API int ph_unwritten(void);/' include/phorus/runtime.h
sed -i 's/PH_BORDER_CLAMP = 1/PH_BORDER_CLAMP = 7/; s/^} ph_image;/int grown;\n&/' include/phorus/types.h
sed -i 's/^} ph_swath_options;/bool in_padding;\n&/' include/phorus/swath.h
sed -i '/--floor/d; s/both|dark|/both|/; s/--json /--json N/; s/IN OUT/IN OUT MORE/' lines.txt
sed -i 's/gone/unlisted/' overview.txt
sed -i 's/"min"/"least"/; s/"valid": 1/"valid": "1"/; s/gathers/gathered/' printed.txt
rm src/settings.c src/thresholds.def
check fails --record --allow-additions
check cmp before.txt tests/interface/record.txt
says 'changed: field ph_init_options.communicator'
says 'within the old size: ph_swath_options.in_padding'
says 'removed: symbol ph_finalize'
says 'exported, but in no public header: ph_finalize'
says 'declared, but not exported: ph_unwritten'
says 'changed: symbol ph_free'
says 'changed: macro PH_WORKER_DONE'
says 'changed: enum PH_BORDER_CLAMP'
says 'changed: size ph_image'
says 'removed: option lines --floor'
says 'removed: choice lines --polarity dark'
says 'changed: option lines --json'
says 'changed: command lines'
says 'removed: command gone'
says 'removed: setting PHORUS_OLD'
says 'removed: threshold red_min'
says 'removed: key lines .bands\[].min'
says 'changed: key lines .valid: number'
says 'removed: key PHORUS_STATS .gathers'
says 'not run by print_json.sh: unlisted'
echo "$checks checks passed"
