#!/usr/bin/env bash
# Checks tornado-cuda on this machine's NVIDIA GPU. It runs from the top of the unpacked gpu-check archive.
set -uo pipefail

root=$(dirname "$(readlink -f "$0")")
readonly root correctness_parts=(native java libraries fuzz ptx sanitizer) timed_parts=(driver calls speed ptx-speed)

usage() {
  cat <<END
Usage: run.sh [OPTION...] [PART...]

Runs the parts named, or all; the timed ones last and alone. The exit status is 1 if a step fails, and 2 if none can run.

  native        the simulator's known-answer tests and the CUDA backend's tests, on the real driver
  java          the Java kernel tests and the demo
  libraries     library tasks on NVIDIA's libraries and as portable kernels, and Tensor Cores
  fuzz          random kernels against the JVM, bit for bit
  ptx           the backend's tests, the Java kernel tests and random kernels, through the PTX backend
  sanitizer     a sample of the tests under compute-sanitizer
  driver        timed: launches and transfers from C++
  calls         timed: library tasks against direct calls, and an MMA product against its CUDA twin
  speed         timed: the benchmarks' kernels against their CUDA twins
  ptx-speed     timed: the same through the PTX backend
  benchmarks    the timed parts

  --jobs N           run N steps of the other parts at once, and each Java test class as a step (default 1)
  --limit SECONDS    stop each part after this long (default 460)
  --only NAMES       the benchmarks that speed runs, with commas or spaces (default all)
  -Dname=value       a system property for every Java program
  --out FOLDER       where report.txt and the logs go (default: gpu-check-report)
  --nvrtc PATH       NVRTC's file or folder, if the usual search misses it, or none to do without
  --libraries LIST   the folders of cuBLAS, cuFFT, cuDNN and cuSPARSE, with colons, if the usual search misses them
  --simulate[=ARCH]  use the simulator (default sm_90), to test this archive without a GPU
END
}

die() {
  echo "run.sh: $1" >&2
  exit 2
}

say() { printf '%s\n' "$@" | tee -a "$out/report.txt"; }

# Usage: step NAME LINES COMMAND...
# Starts the command, and returns when there is room for another. LINES is a pattern for the output worth reporting.
step() {
  steps=$((steps + 1))
  run_step "$scratch/step-$steps" "$@" &
  while (($(jobs -pr | wc -l) >= at_once)); do wait -n; done
}

# Adds the command's output to the part's log, and a verdict to the report, each in one piece.
run_step() {
  local output=$1 name=$2 lines=$3 left=$((deadline - SECONDS)) started=$SECONDS status=124 verdict entry
  shift 3
  : >"$output"
  if ((left > 0)); then
    timeout --kill-after=10 "$left" "$@" >"$output" 2>&1 </dev/null
    status=$?
  fi
  case $status in
    0) verdict=PASS ;;
    124) verdict=TIMEOUT ;;
    *) verdict="FAIL($status)" ;;
  esac
  ((status == 0)) || touch "$output.failed"
  entry=$(
    printf '%-10s %4d s  %s: %s\n' "$verdict" $((SECONDS - started)) "$part" "$name"
    if ((status == 0)); then grep -aE "$lines" "$output"; else tail -n 50 "$output"; fi | indent
  )
  {
    flock 9
    { echo "=== $name: $*" && cat "$output"; } >>"$out/$part.log"
    say "$entry"
  } 9>"$scratch/lock"
}

indent() { sed 's/^/    /'; }

readonly all_lines=. no_lines='^$.' gtest_totals='^\[ +(PASSED|SKIPPED) +\] [0-9]'

# Usage: nvrtc_step NAME LINES COMMAND...
nvrtc_step() {
  if [[ -n $TORNADO_TEST_NVRTC ]]; then step "$@"; else say "SKIP               $part: $1, which needs NVRTC"; fi
}

# The tests of cuda_test and api_test that need it, as a filter's second half.
readonly need_nvrtc='Nvrtc*:ToolkitHeaders.*:UserCode.*:Target.*:Cuda.*:SavedCuda.*'

part_native() {
  local filter=()
  [[ -n $TORNADO_TEST_NVRTC ]] || filter=("--gtest_filter=-$need_nvrtc")
  nvrtc_step "known answers of the driver" "$gtest_totals" "$root/bin/simulator_test"
  nvrtc_step "CUDA backend" "$gtest_totals" "$root/bin/cuda_test"
  # Where no cubin fits, the driver compiles NVRTC's PTX.
  nvrtc_step "CUDA backend, from NVRTC's PTX" "$no_lines" \
    env TORNADO_CUDA_ARCH="compute_$architecture" "$root/bin/cuda_test"
  step "C and C++ API" "$gtest_totals" \
    env LD_LIBRARY_PATH="$root/sdk/lib:$LD_LIBRARY_PATH" "$root/bin/api_test" "${filter[@]}"
}

# Usage: kernel_tests BACKEND
kernel_tests() {
  local classes class test=(env "TORNADO_BACKENDS=$1" tornado-test "${properties[@]}" --ea -V)
  if ((at_once == 1)); then
    step "kernel tests" '^Tests in all' "${test[@]}" tornado.tests
    return
  fi
  mapfile -t classes <"$root/test-classes.txt"
  for class in "${classes[@]}"; do step "${class#tornado.tests.}" "$no_lines" "${test[@]}" "$class"; done
}

part_java() {
  step "doctor" "$all_lines" tornado "${properties[@]}" doctor
  step "demo" "$all_lines" tornado "${properties[@]}" -cp "$root/sdk/share/java/examples/*" \
    tornado.examples.LittlePlanet --output "$scratch/little-planet.png"
  if [[ -z $simulate ]]; then
    step "the GPU with the CPU device" '^Test ran' env TORNADO_BACKENDS=cuda,cpu \
      tornado-test "${properties[@]}" --ea -V tornado.tests.plans.SeveralDevicesTest
  fi
  if TORNADO_BACKENDS=opencl TORNADO_SIMULATE='' tornado --devices >/dev/null 2>&1 && [[ -z $simulate ]]; then
    step "the first OpenCL device" '^Device:|^Tests in all' env TORNADO_BACKENDS=opencl \
      tornado-test "${properties[@]}" --ea -V tornado.tests.{Divergence,Fault,Atomic,plans.PrebuiltOpenCl}Test
  else
    say "OpenCL is not tested, as this is a simulation or no OpenCL driver has a device."
  fi
  kernel_tests cuda
}

# A task that falls to the portable kernels warns, and a test whose library is missing is skipped: the report has both.
part_libraries() {
  local numerical=(env LD_LIBRARY_PATH="$root/sdk/lib:$LD_LIBRARY_PATH" "$root/bin/numerical_test")
  step "libraries found" '(cuBLAS|cuFFT|cuDNN|cuSPARSE)' tornado "${properties[@]}" doctor
  step "operations on NVIDIA's libraries" "$gtest_totals|^No usable|runs as portable kernels" \
    "${numerical[@]}" --gtest_filter='*/vendor'
  step "operations on NVIDIA's libraries, in CUDA graphs" "$gtest_totals|could not be captured" \
    env TORNADO_CUDA_GRAPH=true "${numerical[@]}" --gtest_filter='*/vendor'
  step "operations as portable kernels" "$gtest_totals" "${numerical[@]}" --gtest_filter='-*/vendor'
  step "library tasks from Java" '^Test ran|runs as portable kernels' \
    tornado-test "${properties[@]}" --ea -V tornado.tests.plans.Library{Task,Provider}Test
  step "a transformer block" "$all_lines" tornado "${properties[@]}" -cp "$root/sdk/share/java/examples/*" \
    tornado.examples.TransformerBlock
  nvrtc_step "Tensor Cores from hand-written CUDA" "$gtest_totals" "$root/bin/simulator_test" --gtest_filter='Matrix.*'
  step "Tensor Cores from Java" '^Tests in all' tornado-test "${properties[@]}" --ea -V tornado.tests.tensor
}

# Usage: fuzz SUITE DEVICE COUNT DEVICE_WHEN_SIMULATED COUNT_WHEN_SIMULATED
fuzz() {
  local batch=(--devices "$2" --count "$3")
  [[ -z $simulate ]] || batch=(--devices "$4" --count "$5")
  step "random $1" "$all_lines" tornado -cp "$root/sdk/share/java/tests/*" tornado.fuzz.Fuzz --suite "$1" --seed 1 \
    "${batch[@]}" "${properties[@]}"
}

part_fuzz() {
  fuzz kernels gpu 1000 simulator 20
  fuzz loops gpu 350 simulator 14
  fuzz graphs gpu 200 simulator 10
}

part_ptx() {
  step "PTX backend" "$gtest_totals" env TORNADO_BACKENDS=ptx "$root/bin/cuda_test" "--gtest_filter=-$need_nvrtc"
  kernel_tests ptx
  fuzz kernels gpu_ptx 1000 ptx 20
  fuzz loops gpu_ptx 350 ptx 14
}

# Usage: sanitized TOOL NAME COMMAND...
sanitized() {
  local tool=$1 name=$2
  shift 2
  if [[ -n $simulate ]]; then
    step "$name, without $tool, which needs a GPU" "$no_lines" "$@"
    return
  fi
  # Some tests provoke errors from the driver on purpose.
  local options=(--tool "$tool" --error-exitcode 99 --target-processes all --report-api-errors no)
  step "$name, under $tool" "$no_lines" \
    env TORNADO_CUDA_LINEINFO=true compute-sanitizer "${options[@]}" "$@"
}

part_sanitizer() {
  local tests=$root/bin/cuda_test
  if [[ -z $TORNADO_TEST_NVRTC ]] || { [[ -z $simulate ]] && ! command -v compute-sanitizer >/dev/null; }; then
    say "SKIP               $part, which needs the toolkit's compute-sanitizer and NVRTC"
    return
  fi
  sanitized memcheck "CUDA backend" "$tests" --gtest_filter='*Transfer.*:Launch.*:Memory.*:Atomics.*:Fault.*'
  sanitized initcheck "memory and atomics" "$tests" --gtest_filter='Memory.*:Atomics.*'
  sanitized racecheck "barriers" "$tests" --gtest_filter='Barrier.*:Memory.*:Atomics.*'
  sanitized synccheck "barriers and shuffles" "$tests" --gtest_filter='Barrier.*:Shuffle.*'
  sanitized memcheck "Java kernels" \
    tornado-test "${properties[@]}" --ea -V tornado.tests.{Fault,KernelContext,Reduce,VectorType}Test
  step "planted bugs, under both sanitizers" "$all_lines" \
    "$root/compare-sanitizers.sh" "$root/bin/simulator_test" "$root/sdk/lib/simulator/libcuda.so.1"
}

part_driver() {
  local brief=()
  [[ -z $simulate ]] || brief=(--benchmark_min_time=1x)
  step "C++ benchmarks" '^Benchmark|/real_time' "$root/bin/cuda_benchmark" "${brief[@]}"
}

part_calls() {
  if [[ -x $root/bin/libraries_benchmark ]]; then
    step "library tasks, whose target is a ratio of 1.03" '^libraryTask' \
      env LD_LIBRARY_PATH="$root/sdk/lib:$LD_LIBRARY_PATH" "$root/bin/libraries_benchmark"
  else
    say "Library tasks are not timed, as this archive was built without the headers of NVIDIA's libraries."
  fi
  nvrtc_step "a Java MMA product against its twin" "$all_lines" tornado "${properties[@]}" \
    -cp "$root/sdk/share/java/benchmarks/*" tornado.benchmarks.Main --quick mma
}

# Usage: speed_table BACKEND
speed_table() {
  local names
  read -r -a names <<<"${only//,/ }"
  step "GPU table" "$all_lines" env "TORNADO_BACKENDS=$1" tornado "${properties[@]}" \
    -cp "$root/sdk/share/java/benchmarks/*" tornado.benchmarks.Main --quick --chart "$out/$part.svg" gpu "${names[@]}"
}

part_speed() { speed_table cuda; }

part_ptx-speed() { speed_table ptx; }

# Usage: run_parts AT_ONCE PART...
# Runs those of the parts that were asked for.
run_parts() {
  local at_once=$1 part deadline
  for part in "${@:2}"; do
    [[ ${#parts[@]} == 0 || " ${parts[*]} " == *" $part "* ]] || continue
    deadline=$((SECONDS + limit))
    : >"$out/$part.log"
    "part_$part"
  done
  wait
}

# Only the archive and the machine's CUDA count, not the caller's JDK or tornado settings.
set_environment() {
  unset "${!TORNADO_@}" CLASSPATH JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS
  export JAVA_HOME=$root/lib/jvm
  export PATH=$root/sdk/bin:$PATH:${CUDA_PATH:-${CUDA_HOME:-/usr/local/cuda}}/bin
  export LD_LIBRARY_PATH=$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export TORNADO_BACKENDS=cuda TORNADO_RECOVER_BAILOUT=false TORNADO_CACHE_DIR=$scratch/cache
  export TORNADO_CUDA_NVRTC=$nvrtc TORNADO_CUDA_LIBRARIES=$libraries TORNADO_SIMULATE=$simulate
  [[ -z $simulate ]] || export TORNADO_CUDA_DRIVER=$root/sdk/lib/simulator/libcuda.so.1
}

# The test programs are given the libraries that the product's own search found.
describe_machine() {
  say "" "tornado-cuda $(tr '\n' ' ' <"$root/sdk/etc/revision")on $(uname -sr), $(date -u +'%F %T UTC')"
  [[ -z $simulate ]] || say "SIMULATED: nothing below ran on a GPU, and no time below is a GPU's."
  tornado --debug --devices >"$scratch/output" 2>&1
  say "$(indent <"$scratch/output")"
  local found='s/^.* is sm_\([0-9]*\), with the driver \(.*\) and \(no \)\?NVRTC \?\(.*\)$/'
  architecture=$(sed -n "$found\\1/p" "$scratch/output" | head -n 1)
  TORNADO_TEST_DRIVER=$(sed -n "$found\\2/p" "$scratch/output" | head -n 1)
  TORNADO_TEST_NVRTC=$(sed -n "$found\\4/p" "$scratch/output" | head -n 1)
  export TORNADO_TEST_DRIVER TORNADO_TEST_NVRTC
  [[ -n $architecture ]] || die "there is no usable GPU. Without one, --simulate tests the archive itself"
  [[ -n $TORNADO_TEST_NVRTC ]] || say "There is no NVRTC, so every kernel below is PTX."
}

out=$PWD/gpu-check-report nvrtc='' libraries='' simulate='' jobs=1 limit=460 only='' properties=() parts=() steps=0
while (($# > 0)); do
  case $1 in
    --out | --nvrtc)
      (($# > 1)) || die "$1 needs a value"
      printf -v "${1#--}" %s "$(realpath -m "$2")"
      [[ "$1 $2" != "--nvrtc none" ]] || nvrtc=none
      shift
      ;;
    --libraries)
      [[ -n ${2:-} ]] || die "$1 needs a value"
      IFS=: read -r -a folders <<<"$2"
      for folder in "${folders[@]}"; do libraries+=${libraries:+:}$(realpath -m "$folder"); done
      shift
      ;;
    --jobs | --limit)
      [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || die "$1 needs a positive whole number"
      printf -v "${1#--}" %s "$2"
      shift
      ;;
    --only)
      (($# > 1)) || die "$1 needs a value"
      only=$2
      shift
      ;;
    -D?*) properties+=("$1") ;;
    benchmarks) parts+=("${timed_parts[@]}") ;;
    --simulate) simulate=sm_90 ;;
    --simulate=?*) simulate=${1#*=} ;;
    -h | --help) usage && exit ;;
    *)
      [[ " ${correctness_parts[*]} ${timed_parts[*]} " == *" $1 "* ]] ||
        die "there is no part or option '$1'; see run.sh --help"
      parts+=("$1")
      ;;
  esac
  shift
done

{ mkdir -p "$out" && touch "$out/report.txt"; } || die "cannot write to $out"
scratch=$(mktemp -d) || die "cannot create a temporary folder"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 2
set_environment
describe_machine

say ""
run_parts "$jobs" "${correctness_parts[@]}"
run_parts 1 "${timed_parts[@]}"
failures=$(find "$scratch" -maxdepth 1 -name '*.failed' | wc -l)
say "" "Failed steps: $failures. The report and the logs are in $out."
((failures == 0))
