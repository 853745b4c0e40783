# shellcheck shell=bash disable=SC2034
# Sourced by the tests of whole processes, whose arguments are BUILD RETINA MPIEXEC. Moves to a scratch folder.
build=$1 retina=$2 mpiexec=$3
phorus=$build/phorus
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
checks=0

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

check() {
  checks=$((checks + 1))
  "$@" || fail "$*"
}

on() { # on RANKS COMMAND...
  local ranks=$1
  shift
  if ((ranks == 1)); then "$@"; else "$mpiexec" -n "$ranks" "$@"; fi
}

refused() { # refused STATUS TEXT RANKS COMMAND...: one message, that status, and no output
  local expected=$1 text=$2 status=0
  shift 2
  on "$@" >stdout 2>stderr || status=$?
  checks=$((checks + 1))
  [[ $status == "$expected" && $(grep -c '^phorus' stderr) == 1 && $(cat stderr) == *"$text"* && ! -s stdout && ! -e out.tif ]] ||
    fail "$* gave status $status and: $(cat stderr)"
}

number() { # number KEY FILE
  grep -o "\"$1\": [^,}]*" "$2" | head -n 1 | cut -d ' ' -f 2
}
