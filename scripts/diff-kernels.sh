#!/usr/bin/env bash
# Usage: diff-kernels.sh BUILD_FOLDER BEFORE AFTER [BENCHMARK...]
# Compiles the benchmarks' kernels with two SDKs, each given as its folder or as a commit to build. Writes the diff of
# their CUDA C and C to BUILD_FOLDER/kernel-diff/kernels.diff, and prints the simulator's counts and the registers that
# changed. The exit status is 1 if one of those is more than 3% worse, or if a kernel fails.
# The benchmarks are those of BUILD_FOLDER's SDK, by default the core ones. MODES may be "strict", "fast" or both.
set -euo pipefail

if (($# < 3)) || [[ -z $2 ]]; then
  echo "Usage: diff-kernels.sh BUILD_FOLDER BEFORE AFTER [BENCHMARK...]" >&2
  exit 2
fi
root=$(dirname "$(readlink -f "$0")")/..
build=$(readlink -f "$1")
benchmarks=("${@:4}")
((${#benchmarks[@]})) || benchmarks=(core)
readonly root build out=$build/kernel-diff allowed_percent=3

# Prints the folder of the SDK that the argument stands for. A commit's is built once, and kept.
find_sdk() {
  local commit
  if [[ -x $1/bin/tornado ]]; then
    readlink -f "$1"
  elif commit=$(git -C "$root" rev-parse --quiet --verify "$1^{commit}"); then
    local checkout=$out/commits/$commit
    mkdir -p "$checkout"
    [[ -f $checkout/Makefile ]] || git -C "$root" archive "$commit" | tar -x -C "$checkout"
    make -C "$checkout" BUILD=build sdk >&2 || return
    echo "$checkout/build/sdk"
  else
    echo "diff-kernels.sh: $1 is neither an SDK's folder nor a commit" >&2
    return 2
  fi
}

# Saves an SDK's kernels in the folder $out/SIDE, and their counts in $out/SIDE.counts.
snapshot() {
  local side=$1 sdk=$2 mode device
  rm -rf "${out:?}/$side" "$out/$side.counts"
  for mode in ${MODES:-strict fast}; do
    for device in --simulate=sm_90 -Dtornado.backends=cpu; do
      echo "Compiling with $sdk: $mode, $device" >&2
      "$sdk/bin/tornado" "$device" -Dtornado.recover.bailout=false -cp "$build/sdk/share/java/benchmarks/*" \
        tornado.benchmarks.Snapshot "$out/$side/$mode" "$mode" "${benchmarks[@]}" |
        sed "s/^/$mode /" >>"$out/$side.counts" || {
        grep FAILED "$out/$side.counts" >&2
        return 1
      }
    done
  done
}

# A line of counts is a mode, a benchmark, and then pairs of a name and a figure.
compare_counts() {
  awk -v allowed="$allowed_percent" '
    NR == FNR { for (i = 3; i < NF; i += 2) before[$1, $2, $i] = $(i + 1); next }
    {
      for (i = 3; i < NF; i += 2) {
        was = before[$1, $2, $i]; now = $(i + 1)
        if (now == was) continue
        worse = now > was * (1 + allowed / 100)
        change = was > 0 ? sprintf("%+.1f%%", 100 * (now - was) / was) : "new"
        printf "%-6s %-22s %-12s %10d -> %10d %8s%s\n", $1, $2, $i, was, now, change, worse ? "  WORSE" : ""
        if (worse && !listed[$2]++) names = names " " $2
      }
    }
    END {
      print names ? "More than " allowed "% worse:" names : "No count is more than " allowed "% worse."
      exit names != ""
    }' "$out/before.counts" "$out/after.counts"
}

mkdir -p "$out"
before=$(find_sdk "$2")
after=$(find_sdk "$3")
snapshot before "$before"
snapshot after "$after"
(cd "$out" && diff -ru before after >kernels.diff) || (($? == 1))
echo "$(grep -c '^diff -ru ' "$out/kernels.diff") of $(find "$out/after" -type f | wc -l) sources differ: $out/kernels.diff"
compare_counts
