#!/usr/bin/env bash
# Checks tornado-cuda on this machine's NVIDIA GPU. It runs from the top of the unpacked gpu-check archive.
set -uo pipefail

root=$(dirname "$(readlink -f "$0")")
readonly root all_parts=(native java fuzz sanitizer benchmarks)
readonly seconds_per_part=460

usage() {
  cat <<END
Usage: run.sh [OPTION...] [PART...]

Runs the parts named, or all. Each ends within 8 minutes. The exit status is 1 if a step fails, and 2 if none can run.

  native        the simulator's known-answer tests and the CUDA backend's tests, on the real driver
  java          the Java kernel tests and the demo
  fuzz          random kernels against the JVM, bit for bit
  sanitizer     a sample of the tests under compute-sanitizer
  benchmarks    launches and transfers from C++, and the Java benchmarks

  --out FOLDER       where report.txt and the logs go (default: gpu-check-report)
  --nvrtc PATH       NVRTC's file or folder, if the usual search misses it
  --simulate[=ARCH]  use the simulator (default sm_90), to test this archive without a GPU
END
}

die() {
  echo "run.sh: $1" >&2
  exit 2
}

say() { printf '%s\n' "$@" | tee -a "$out/report.txt"; }

# Usage: step NAME COMMAND...
# Adds the command's output to the part's log, and a verdict to the report.
step() {
  local name=$1 left=$((deadline - SECONDS)) started=$SECONDS status=124 verdict
  shift
  : >"$scratch/output"
  if ((left > 0)); then
    timeout --kill-after=10 "$left" "$@" >"$scratch/output" 2>&1 </dev/null
    status=$?
  fi
  { echo "=== $name: $*" && cat "$scratch/output"; } >>"$log"
  case $status in
    0) verdict=PASS ;;
    124) verdict=TIMEOUT ;;
    *) verdict="FAIL($status)" ;;
  esac
  say "$(printf '%-10s %4d s  %s' "$verdict" $((SECONDS - started)) "$name")"
  if ((status != 0)); then
    failures=$((failures + 1))
    quote tail -n 30
  fi
  return "$status"
}

# Copies the last step's output to the report, through a filter.
quote() { "$@" "$scratch/output" | sed 's/^/    /' | tee -a "$out/report.txt"; }

part_native() {
  step "known answers of the driver" "$root/bin/simulator_test" && quote grep -E '^\[ +(PASSED|SKIPPED) +\] [0-9]'
  step "CUDA backend" "$root/bin/cuda_test" && quote grep -E '^\[ +(PASSED|SKIPPED) +\] [0-9]'
  # Where no cubin fits, the driver compiles PTX itself.
  step "CUDA backend, from PTX" env TORNADO_CUDA_ARCH="compute_$architecture" "$root/bin/cuda_test"
}

part_java() {
  step "demo" tornado -cp "$root/sdk/share/java/examples/*" tornado.examples.LittlePlanet \
    --output "$scratch/little-planet.png" && quote cat
  step "kernel tests" tornado-test --ea -V tornado.tests && quote tail -n 1
}

part_fuzz() {
  local batch=(--devices gpu --count 1000)
  [[ -z $simulate ]] || batch=(--devices simulator --count 20)
  step "fuzzer" tornado -cp "$root/sdk/share/java/tests/*" tornado.fuzz.Fuzz --seed 1 "${batch[@]}" && quote tail -n 1
}

# Usage: sanitized TOOL NAME COMMAND...
sanitized() {
  local tool=$1 name=$2
  shift 2
  if [[ -n $simulate ]]; then
    step "$name, without $tool, which needs a GPU" "$@"
    return
  fi
  # Some tests provoke errors from the driver on purpose.
  local options=(--tool "$tool" --error-exitcode 99 --target-processes all --report-api-errors no)
  step "$name, under $tool" env TORNADO_CUDA_COMPILER_FLAGS=-lineinfo compute-sanitizer "${options[@]}" "$@"
}

part_sanitizer() {
  local tests=$root/bin/cuda_test
  sanitized memcheck "CUDA backend" "$tests" --gtest_filter='*Transfer.*:Launch.*:Memory.*:Atomics.*:Fault.*'
  sanitized initcheck "memory and atomics" "$tests" --gtest_filter='Memory.*:Atomics.*'
  sanitized racecheck "barriers" "$tests" --gtest_filter='Barrier.*:Memory.*:Atomics.*'
  sanitized synccheck "barriers and shuffles" "$tests" --gtest_filter='Barrier.*:Shuffle.*'
  sanitized memcheck "Java kernels" tornado-test --ea -V tornado.tests.{Fault,KernelContext,Reduce,VectorType}Test
}

part_benchmarks() {
  local brief=()
  [[ -z $simulate ]] || brief=(--benchmark_min_time=1x)
  step "C++ benchmarks" "$root/bin/cuda_benchmark" "${brief[@]}" && quote grep -A 99 '^Benchmark'
  step "Java benchmarks" tornado -cp "$root/sdk/share/java/benchmarks/*" tornado.benchmarks.Main --quick &&
    quote tail -n 30
}

# Only the archive and the machine's CUDA count, not the caller's JDK or tornado settings.
set_environment() {
  unset "${!TORNADO_@}" CLASSPATH JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS
  export JAVA_HOME=$root/lib/jvm
  export PATH=$root/sdk/bin:$PATH:${CUDA_PATH:-${CUDA_HOME:-/usr/local/cuda}}/bin
  export LD_LIBRARY_PATH=$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export TORNADO_BACKENDS=cuda TORNADO_RECOVER_BAILOUT=false TORNADO_CACHE_DIR=$scratch/cache
  export TORNADO_CUDA_NVRTC=$nvrtc TORNADO_SIMULATE=$simulate
  [[ -z $simulate ]] || export TORNADO_CUDA_DRIVER=$root/sdk/lib/simulator/libcuda.so.1
}

# The test programs are given the libraries that the product's own search found.
describe_machine() {
  say "" "tornado-cuda $(tr '\n' ' ' <"$root/sdk/etc/revision")on $(uname -sr), $(date -u +'%F %T UTC')"
  [[ -z $simulate ]] || say "SIMULATED: nothing below ran on a GPU, and no time below is a GPU's."
  tornado --debug --devices >"$scratch/output" 2>&1
  quote cat
  local found='s/^.* is sm_\([0-9]*\), with the driver \(.*\) and NVRTC \(.*\)$/'
  architecture=$(sed -n "$found\\1/p" "$scratch/output" | head -n 1)
  TORNADO_TEST_DRIVER=$(sed -n "$found\\2/p" "$scratch/output" | head -n 1)
  TORNADO_TEST_NVRTC=$(sed -n "$found\\3/p" "$scratch/output" | head -n 1)
  export TORNADO_TEST_DRIVER TORNADO_TEST_NVRTC
  [[ -n $architecture ]] || die "there is no usable GPU. Without one, --simulate tests the archive itself"
}

out=$PWD/gpu-check-report nvrtc='' simulate='' parts=() failures=0
while (($# > 0)); do
  case $1 in
    --out | --nvrtc)
      (($# > 1)) || die "$1 needs a value"
      printf -v "${1#--}" %s "$(realpath -m "$2")"
      shift
      ;;
    --simulate) simulate=sm_90 ;;
    --simulate=?*) simulate=${1#*=} ;;
    -h | --help) usage && exit ;;
    *)
      [[ " ${all_parts[*]} " == *" $1 "* ]] || die "there is no part or option '$1'; see run.sh --help"
      parts+=("$1")
      ;;
  esac
  shift
done
((${#parts[@]} > 0)) || parts=("${all_parts[@]}")

{ mkdir -p "$out" && touch "$out/report.txt"; } || die "cannot write to $out"
scratch=$(mktemp -d) || die "cannot create a temporary folder"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 2
set_environment
describe_machine

for part in "${parts[@]}"; do
  deadline=$((SECONDS + seconds_per_part)) log=$out/$part.log
  : >"$log"
  say "" "== $part"
  "part_$part"
done
say "" "Failed steps: $failures. The report and the logs are in $out."
((failures == 0))
