#!/usr/bin/env bash
# `cmake --install` gives all of the SDK, ready for a prefix that its users cannot write to.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

DESTDIR=$scratch/stage "$CMAKE" --install "$BUILD_FOLDER" --prefix "$scratch/a prefix" >install.log
mv "stage/$scratch/a prefix" .
diff --recursive --brief --exclude='tornado-argfile*' "$BUILD_FOLDER/sdk" "a prefix"
grep -qF "\"$scratch/a prefix/share/java" "a prefix/tornado-argfile" || complain "The argfile is for another place"
on_each_device "$JAVA_HOME/bin/java" "@a prefix/tornado-argfile" \
  -cp "a prefix/share/java/examples/tornado-examples.jar" tornado.examples.course.Lesson01Saxpy

mkdir picky
cat >picky/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(picky NONE)
find_package(tornado-cuda ${WANTED} REQUIRED)
END
wants() {
  "$CMAKE" --fresh -S picky -B picky/build "-DCMAKE_PREFIX_PATH=$scratch/a prefix" "-DWANTED=$1" >picky.log 2>&1
}
wants "$VERSION" || complain "$(<picky.log)"
if wants 99; then complain "find_package accepts a version that it does not have"; fi
if wants 'COMPONENTS;metal'; then complain "find_package accepts a backend that it does not have"; fi
grep -qF "no backend 'metal'" picky.log || complain "$(<picky.log)"
