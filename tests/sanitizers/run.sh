#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER {address,undefined | thread} [CTEST_ARGUMENT...]
# Builds the C++ tests with the compiler's sanitizers, in a folder of their own, and runs them. Any report fails a test.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
sdk=$(realpath "$1")/sdk
sanitizers=$2
build=$(realpath "$1")/${sanitizers%%,*}-sanitizer
shift 2

targets=(all) tests=_test
if [[ $sanitizers == thread ]]; then
  targets=(api_test runtime_test cpu_test cuda_test simulator_test)
  tests='^(api|runtime|cpu|cuda|simulator)_test(_simulator)?$'
  export GTEST_FILTER='*Thread*:CompileJobs.*:KernelCache*'
fi

"$here/../../scripts/configure.sh" "$build" -DTORNADO_JAVA=OFF -DTORNADO_WERROR=OFF "-DTORNADO_BUILD_SANITIZERS=$sanitizers" \
  -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON
# shellcheck source=/dev/null
. "$build/toolchain.sh"
cmake --build "$build" --parallel "${JOBS:-$(nproc)}" --target "${targets[@]}"
# For the tests of kernels from class files.
mkdir -p "$build/sdk/share"
ln -sfn "$sdk/share/java" "$build/sdk/share/java"

# Tests ask for more memory than there is, and expect an error. PoCL's LLVM replaces a thread's signal stack.
export ASAN_OPTIONS=allocator_may_return_null=1:use_sigaltstack=0 UBSAN_OPTIONS=print_stacktrace=1
export LSAN_OPTIONS=suppressions=$here/leaks.txt
export TSAN_OPTIONS=allocator_may_return_null=1:halt_on_error=1:suppressions=$here/races.txt
ctest --test-dir "$build" --parallel "${JOBS:-$(nproc)}" --output-on-failure --no-tests=error \
  --tests-regex "$tests" --exclude-regex _gpu "$@"
