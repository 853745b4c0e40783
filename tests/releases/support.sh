# shellcheck shell=bash disable=SC2034
# Sourced by the tests of what earlier releases stored. Each folder beside this is a release's, and is never changed.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/running/support.sh
source "$here/../running/support.sh"
mapfile -t releases < <(find "$here" -mindepth 1 -maxdepth 1 -type d | sort -V)
check test "${#releases[@]}" -gt 0

restore() { # restore RELEASE: moves into a fresh copy, in which each NAME.sql, NAME.hex and NAME.in has made NAME
  cd "$(mktemp -d -p "$work")" || exit
  cp -r "$1/." .
  local file
  while read -r file; do
    case $file in
    *.sql) sqlite3 -bail "${file%.*}" <"$file" ;;
    *.hex) basenc --base16 --decode "$file" >"${file%.*}" ;;
    *.in) sed "s|@HERE@|$(pwd -P)|g; s|@BUILD@|$build|g" "$file" >"${file%.*}" ;;
    esac
  done < <(find . -type f)
}

prints() { # prints FILE ARGUMENT...: every value in the file is in the tool's JSON, which may have more keys
  ends_with 0 "$phorus" "${@:2}" --json
  jq -c --slurpfile now stdout '
    def same($a; $b): if [$a, $b | numbers] | length == 2 then ($a - $b | fabs) < 1e-3 else $a == $b end;
    def measure: if type == "array" then length elif type == "object" then {} else . end;
    paths as $path | select(same(getpath($path) | measure; $now[0] | getpath($path) | measure) | not) | $path
  ' "$1" >differences
  checks=$((checks + 1))
  [[ ! -s differences ]] || fail "phorus ${*:2} differs from $1 at $(head -n 3 differences) in: $(cat stdout)"
}
