#!/usr/bin/env bash
# test_kills.sh PROGRAM: in memory if it can be, as a hundred runs would spend most of their time flushing.
set -euo pipefail
work=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# LeakSanitizer checks from a child process, and waits for ever if that is killed in place of a task.
LSAN_OPTIONS=detect_leaks=0 "$1"
