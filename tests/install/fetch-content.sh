#!/usr/bin/env bash
# Builds the library from a git URL as part of another project, with no JDK, and runs that project's programs.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

publish_sources
copy_project tests/install/native native
unset JAVA_HOME
"$CMAKE" -S native -B native/build "-DTORNADO_URL=$url" "-DTORNADO_BACKENDS=$BACKENDS" --log-level=WARNING \
  -DCMAKE_DISABLE_FIND_PACKAGE_Java=ON \
  -DTORNADO_WERROR=ON "-DCMAKE_CXX_COMPILER_LAUNCHER=$root/tests/install/share-ccache.sh"
grep -qx 'CMAKE_BUILD_TYPE:STRING=' native/build/CMakeCache.txt || complain "It chose the other project's build type"
SOURCES=$scratch/native/build/_deps/tornado-cuda-src "$CMAKE" --build native/build --parallel "${JOBS:-$(nproc)}"
on_each_device native/build/c_consumer
on_each_device native/build/cpp_consumer
