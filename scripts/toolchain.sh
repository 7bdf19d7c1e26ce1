#!/usr/bin/env bash
# Prints the prefix of the toolchain that environment.yml describes: TORNADO_TOOLCHAIN, or else one made on demand.
set -euo pipefail
scripts=$(dirname "$0")

if [[ -n ${TORNADO_TOOLCHAIN:-} ]]; then
  if [[ ! -x $TORNADO_TOOLCHAIN/bin/x86_64-conda-linux-gnu-g++ ]]; then
    echo "TORNADO_TOOLCHAIN=$TORNADO_TOOLCHAIN is not an environment made from environment.yml." >&2
    exit 1
  fi
  realpath "$TORNADO_TOOLCHAIN"
  exit
fi

status=0
"$scripts/conda-environment.sh" "$scripts/../environment.yml" || status=$?
if ((status == 3)); then
  cat >&2 <<'END'
There is no toolchain to build with. Install one of micromamba, mamba or conda, and make will create one without root.
Or install these yourself:
  CMake 3.25 or later, and GCC 12 or later with its static libstdc++
  JDK 21 (set JAVA_HOME) and Maven 3.8 or later
  the CUDA toolkit's headers and NVRTC (set CUDA_PATH); `make BACKEND=cpu` needs neither
  LLVM 19 or later, zlib and zstd, with their static libraries, for the CPU device
  the development packages of fmt, xxHash, DLPack and GoogleTest; for the C++ benchmarks, Google Benchmark 1.8 or later
END
fi
exit $status
