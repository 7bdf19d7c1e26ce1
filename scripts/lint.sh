#!/usr/bin/env bash
# Usage: lint.sh BUILD_FOLDER [clang-format | shellcheck | checkstyle | clang-tidy | reformat | FILE | FOLDER]...
# Runs the named checks, or all four, on the named files, or all sources. One that fails does not stop the others.
set -euo pipefail
build=$(realpath "$1")
shift
cd "$(dirname "$0")/.."

checks=() paths=()
for argument in "$@"; do
  case $argument in
    clang-format | shellcheck | checkstyle | clang-tidy | reformat) checks+=("$argument") ;;
    *)
      if [[ ! -e $argument ]]; then
        echo "lint: '$argument' is not a file, a folder, or one of clang-format, shellcheck, checkstyle, clang-tidy" >&2
        exit 2
      fi
      paths+=("$argument")
      ;;
  esac
done
((${#checks[@]} > 0)) || checks=(clang-format shellcheck checkstyle clang-tidy)

# Each release of clang-format lays code out differently, so only the pinned one will do.
pinned=$(sed -n 's/.*clang-tools=\([0-9]*\).*/\1/p' environment.yml)
if [[ $(clang-format --version 2>&1) != *"version $pinned."* ]] || ! type -P clang-tidy shellcheck >/dev/null; then
  PATH=$(scripts/toolchain.sh)/bin:$PATH
fi

all_sources=$(git ls-files --cached --others --exclude-standard -- "${paths[@]}")

# The sources whose names match a regular expression.
sources() {
  local file
  while read -r file; do
    [[ ! -f $file || ! $file =~ $1 ]] || echo "$file"
  done <<<"$all_sources"
}
cpp_sources() { sources '\.(cpp|c|h|hpp|cu)$'; }
shell_sources() { sources . | each grep -lIE '^(#!.*\b(ba)?sh|# shellcheck shell=.*)$' || true; }
compiled_sources() {
  local file
  sources '\.cpp$' | while read -r file; do
    if grep -qF "/$file\"" "$build/compile_commands.json"; then echo "$file"; fi
  done
}
each() { xargs --no-run-if-empty --delimiter='\n' "$@"; }

checkstyle() {
  local files
  files=$(sources '\.java$' | paste -sd,)
  [[ -z $files ]] || scripts/maven.sh --file config/pom.xml "-Dtornado.build.dir=$build" \
    "-Dcheckstyle.includes=$files" checkstyle:check
}

check() {
  case $1 in
    clang-format) cpp_sources | each clang-format --dry-run --Werror ;;
    reformat) cpp_sources | each clang-format -i ;;
    shellcheck) shell_sources | each shellcheck --external-sources --source-path=SCRIPTDIR ;;
    checkstyle) checkstyle ;;
    clang-tidy)
      compiled_sources | each -n 1 -P "${JOBS:-$(nproc)}" clang-tidy -p "$build" --quiet \
        --extra-arg=-Wno-error --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
      ;;
  esac
}

failed=()
for name in "${checks[@]}"; do
  echo "== $name"
  check "$name" || failed+=("$name")
done
if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
