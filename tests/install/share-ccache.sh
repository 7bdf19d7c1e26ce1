#!/usr/bin/env bash
# Usage: SOURCES=FOLDER share-ccache.sh COMPILER ARGUMENT...
# Compiles as if in FOLDER/build, so that ccache knows a fetched copy's files from the checkout's own build.
set -euo pipefail
type -P ccache >/dev/null || exec "$@"
[[ -n ${SOURCES:-} ]] || exec "$@"

command=() previous=''
for argument in "$@"; do
  [[ $previous != -o && $previous != -MF ]] || argument=$(realpath -m "$argument")
  command+=("$argument")
  previous=$argument
done
mkdir -p "$SOURCES/build"
cd "$SOURCES/build"
CCACHE_BASEDIR=$SOURCES exec ccache "${command[@]}"
