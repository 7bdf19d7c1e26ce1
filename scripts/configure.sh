#!/usr/bin/env bash
# Usage: configure.sh BUILD_FOLDER [CMAKE_ARGUMENT...]
# Chooses the tools, and runs CMake unless it has already run with the same tools and arguments.
# Leaves BUILD_FOLDER/toolchain.sh, which puts those tools on the PATH when sourced.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
mkdir -p "$1"
build=$(realpath "$1")
shift
set -- -DTORNADO_JAVA=ON "$@"

readonly installed='# The installed tools are suitable.'
previous=$(cat "$build/toolchain.sh" 2>/dev/null || true)
previous_arguments=$(cat "$build/cmake-arguments" 2>/dev/null || true)

# The build itself knows what it needs, so the test of the installed tools is a trial configuration.
installed_tools_suit() {
  if ! type -P cmake >/dev/null; then
    echo "CMake is not installed." >&2
    return 1
  fi
  local status=0 log=$build/installed-tools.log
  cmake -S "$root" -B "$build/trial" "$@" >"$log" 2>&1 || status=$?
  rm -rf "$build/trial"
  if ((status != 0)); then
    echo "The installed tools do not suffice:$(sed -n '/^CMake Error/{n;s/^ */ /p;q}' "$log") (see $log)" >&2
  fi
  return $status
}

builds_cpu_backend() {
  local argument backends=
  for argument in "$@"; do
    [[ $argument != -DTORNADO_BACKENDS=* ]] || backends=${argument#*=}
  done
  [[ -z $backends || ${backends,,} == *cpu* ]]
}

use_installed_tools() {
  [[ -z ${TORNADO_TOOLCHAIN:-} ]] || return
  if [[ -n $previous && $previous_arguments == "$*" ]]; then
    [[ $previous == "$installed" ]]
  else
    installed_tools_suit "$@"
  fi
}

if use_installed_tools "$@"; then
  activation=$installed
else
  prefix=$("$root/scripts/toolchain.sh")
  # conda's own activation scripts would also set compiler flags, among them an RPATH.
  # shellcheck disable=SC2016  # $PATH expands when the file is sourced
  printf -v activation 'export PATH=%q/bin:"$PATH" JAVA_HOME=%q/lib/jvm' "$prefix" "$prefix"
  # Without these, CMake says which of NVIDIA's libraries it leaves out.
  if headers=$("$root/scripts/conda-environment.sh" "$root/config/nvidia-headers.txt"); then
    activation+=$(printf ' TORNADO_NVIDIA_HEADERS=%q' "$headers")
  fi
  if builds_cpu_backend "$@"; then
    llvm=$("$root/scripts/conda-environment.sh" "$root/config/llvm.txt")
    activation+=$(printf ' TORNADO_LLVM=%q' "$llvm")
  fi
  export CMAKE_PREFIX_PATH=$prefix CC=$prefix/bin/x86_64-conda-linux-gnu-gcc CXX=$prefix/bin/x86_64-conda-linux-gnu-g++
fi
[[ $activation == "$previous" && $previous_arguments == "$*" && -f $build/CMakeCache.txt ]] && exit

# A cache made with other tools would mix the two sets.
[[ $activation == "${previous:-$installed}" ]] || rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
rm -f "$build/cmake-arguments"
echo "$activation" >"$build/toolchain.sh"
# shellcheck source=/dev/null
. "$build/toolchain.sh"
if type -P ninja >/dev/null; then
  export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
fi
cmake -S "$root" -B "$build" --log-level=NOTICE "$@"
echo "$*" >"$build/cmake-arguments"
