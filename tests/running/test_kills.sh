#!/usr/bin/env bash
# test_kills.sh PROGRAM: in memory if it can be, as a hundred runs would spend most of their time flushing.
set -euo pipefail
work=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$1"
