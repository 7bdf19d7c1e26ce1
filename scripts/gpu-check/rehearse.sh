#!/usr/bin/env bash
# Usage: rehearse.sh BUILD_FOLDER [ARGUMENT OF run.sh...]
# Runs BUILD_FOLDER/gpu-check.tar.xz on the simulator, unpacked elsewhere and with an empty environment. All that it
# takes from this machine's toolchain is NVRTC, unless it is given `--nvrtc none`.
set -euo pipefail

build=$(readlink -f "${1:?Usage: rehearse.sh BUILD_FOLDER [ARGUMENT OF run.sh...]}")
nvrtc=$(sed -n 's/^TORNADO_NVRTC:FILEPATH=//p' "$build/CMakeCache.txt")
place=$(mktemp -d --tmpdir 'gpu check.XXXXXX')
trap 'rm -rf "$place"' EXIT
tar -C "$place" -xf "$build/gpu-check.tar.xz"
root=$place/gpu-check

# A library that only this machine has would go unnoticed below.
folders=$root/sdk/lib:$root/lib:$root/lib/jvm/lib:$root/lib/jvm/lib/server
strays=$(find "$root" -type f \( -name '*.so*' -o -path '*/bin/*' \) -print0 |
  { xargs -0 env -i LD_LIBRARY_PATH="$folders" "$(command -v ldd)" 2>/dev/null || true; } |
  grep ' => ' | grep -vF " => $root/" | grep -vE '^\s*lib(c|m|dl|pthread|rt)\.so' || true)
if [[ -n $strays ]]; then
  printf 'The archive needs libraries that it does not hold:\n%s\n' "$strays" >&2
  exit 1
fi

rm -rf "$build/gpu-check-report"
env -i "$root/run.sh" --simulate --nvrtc "$nvrtc" --out "$build/gpu-check-report" "${@:2}"
