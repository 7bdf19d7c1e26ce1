#!/usr/bin/env bash
# Usage: assemble-ptx.sh SDK ARCHITECTURE TEST...
# Runs the tests through the PTX backend on a simulated GPU of that architecture, and gives each kernel to ptxas. The
# simulator reads PTX as text, so only this shows that a driver would take it.
set -euo pipefail
sdk=$1 architecture=$2
shift 2
root=$(dirname "$0")/../..
readonly skipped=77

status=0
prefix=$("$root/scripts/conda-environment.sh" "$root/config/ptxas.txt") || status=$?
if ((status != 0)); then
  echo "There is no ptxas. It takes micromamba, mamba or conda." >&2
  exit $((status == 3 ? skipped : status))
fi

kernels=$(mktemp -d)
trap 'rm -rf "$kernels"' EXIT
"$sdk/bin/tornado-test" --ea "--simulate=$architecture" -Dtornado.backends=ptx "-Dtornado.print.kernel.dir=$kernels" "$@" ||
  status=1

mapfile -t files < <(find "$kernels" -name '*.ptx' -exec sha256sum {} + | sort | uniq -w 64 | cut -c 67-)
if ((${#files[@]} == 0)); then
  echo "The tests made no PTX." >&2
  exit 1
fi
if ! printf '%s\0' "${files[@]}" | xargs -0 -P "${JOBS:-$(nproc)}" -I {} \
  "$prefix/bin/ptxas" --warning-as-error --gpu-name "$architecture" --output-file {}.cubin {}; then
  trap - EXIT
  echo "ptxas refuses some of the kernels in $kernels." >&2
  exit 1
fi
echo "ptxas has assembled ${#files[@]} modules for $architecture."
exit $status
