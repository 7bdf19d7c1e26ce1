#!/usr/bin/env bash
# Unpacks CPack's archive elsewhere, and builds and runs CMake, pkg-config and Maven projects against it.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

"${CMAKE%cmake}cpack" --config "$BUILD_FOLDER/CPackConfig.cmake" -B packed >cpack.log || complain "$(<cpack.log)"
tar -xf "packed/tornado-cuda-$VERSION-linux-x86_64.tar.gz"
rm -r packed
sdk=$scratch/moved
mv "tornado-cuda-$VERSION-linux-x86_64" "$sdk"
if grep -rF "$BUILD_FOLDER" "$sdk/lib/cmake" "$sdk/lib/pkgconfig"; then
  complain "The package names the build folder"
fi

copy_project tests/install/native native
"$CMAKE" -S native -B native/build "-DCMAKE_PREFIX_PATH=$sdk" --log-level=WARNING
"$CMAKE" --build native/build
on_each_device native/build/c_consumer
on_each_device native/build/cpp_consumer

if type -P pkg-config >/dev/null; then
  export PKG_CONFIG_PATH=$sdk/lib/pkgconfig
  read -ra flags <<<"$(pkg-config --cflags --libs "tornado-cuda = $VERSION")"
  "$CC" native/consumer.c "${flags[@]}" "-Wl,-rpath,$(pkg-config --variable=libdir tornado-cuda)" -o by_pkg_config
  on_each_device ./by_pkg_config
else
  echo "There is no pkg-config, so tornado-cuda.pc is not tried."
fi

"$sdk/bin/tornado" doctor | tee doctor.txt
grep -qF "$sdk/lib/libtornado-cuda.so" doctor.txt || complain "The launcher does not use its own SDK's library"

use_repository archive
install_jar "$sdk"
rm -r "$sdk"
run_maven_consumer
