#!/usr/bin/env bash
# Usage: portable-library.sh READELF LIBRARY PATTERN...
# Asserts that LIBRARY needs only glibc, has no RPATH, and exports exactly the symbols that match the glob patterns.
set -euo pipefail
readelf=$1 library=$2
shift 2
export LC_ALL=C

status=0
complain() {
  echo "$library $1" >&2
  status=1
}

dynamic=$("$readelf" --wide --dynamic "$library")
while read -r needed; do
  case $needed in
    libc.so.* | libm.so.* | libdl.so.* | libpthread.so.* | librt.so.* | ld-linux-*) ;;
    *) complain "needs $needed, which is not part of glibc" ;;
  esac
done < <(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$dynamic")

if search_path=$(grep -E '\((RPATH|RUNPATH)\)' <<<"$dynamic"); then
  complain "has a search path: $search_path"
fi

exports=$("$readelf" --wide --dyn-syms "$library" | awk '$1 ~ /^[0-9]+:$/ && $5 != "LOCAL" && $7 != "UND" { print $8 }')
[[ -n $exports ]] || complain "exports nothing"
for symbol in $exports; do
  for pattern in "$@"; do
    # shellcheck disable=SC2053  # the pattern is a glob
    [[ $symbol == $pattern ]] && continue 2
  done
  complain "exports $symbol, which matches none of: $*"
done
exit $status
