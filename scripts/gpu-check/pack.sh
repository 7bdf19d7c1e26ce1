#!/usr/bin/env bash
# Usage: pack.sh BUILD_FOLDER
# Packs BUILD_FOLDER/gpu-check.tar.xz, for a machine that has an NVIDIA driver but no Java and no network.
set -euo pipefail

readonly most_bytes=$((60 << 20))
here=$(dirname "$(readlink -f "$0")")
build=$(readlink -f "${1:?Usage: pack.sh BUILD_FOLDER}")
readonly here build archive=$build/gpu-check.tar.xz root=$build/gpu-check
programs=(tests/simulator/simulator_test tests/backends/cuda/cuda_test tests/api/api_test
  tests/libraries/numerical/numerical_test benchmarks/backends/cuda/cuda_benchmark)
# It is built only with the headers of NVIDIA's libraries.
[[ ! -e $build/benchmarks/libraries/libraries_benchmark ]] || programs+=(benchmarks/libraries/libraries_benchmark)
readonly programs

die() {
  echo "pack.sh: $1" >&2
  exit 1
}

copy_sdk() {
  cp -RL "$build/sdk" "$root/sdk"
  # The SDK falls back on the tools that built it, which would hide on this machine what the archive lacks.
  sed -i '/^tornado_build_/d' "$root/sdk/etc/build.conf"
}

# The jar's native libraries are in the SDK's lib too, where xz packs them better.
thin_jar() {
  local jar=$root/sdk/share/java/tornado/tornado-cuda.jar contents=$root/jar
  mkdir "$contents"
  (cd "$contents" && "$JAVA_HOME/bin/jar" --extract --file "$jar")
  rm -r "$contents/uk/ac/manchester/tornado/internal/linux-x86_64"
  "$JAVA_HOME/bin/jar" --create --no-compress --file "$jar" --manifest "$contents/META-INF/MANIFEST.MF" -C "$contents" .
  rm -r "$contents"
}

# It goes in lib/jvm, where a conda JDK's RPATH finds the libraries that copy_libraries puts in lib.
link_java_runtime() {
  # Without jdk.jfr the JVM offers none of the diagnostic commands that the endurance test uses.
  local modules=java.desktop,java.logging,java.management,jdk.compiler,jdk.jfr,jdk.management,jdk.unsupported,jdk.zipfs
  "$JAVA_HOME/bin/jlink" --add-modules "$modules" --output "$root/lib/jvm" \
    --no-header-files --no-man-pages --strip-java-debug-attributes \
    --exclude-files='regex:.*/lib(awt_xawt|fontmanager|freetype|jawt|jsound|splashscreen)[.]so,**/ct.sym'
}

# The shared libraries that the files need, other than glibc's, as "name path" lines.
needed_libraries() {
  { ldd "$@" 2>/dev/null || true; } |
    awk '$2 == "=>" && $3 ~ /^\// && $1 !~ /^lib(c|m|dl|pthread|rt)\.so/ { print $1, $3 }'
}

copy_libraries() {
  local originals=("${programs[@]/#/$build/}") file name path
  while read -r file; do originals+=("$JAVA_HOME/$file"); done < <(find "$root/lib/jvm" -name '*.so' -printf '%P\n')
  while read -r name path; do
    [[ -e $root/sdk/lib/$name ]] && continue
    [[ -e $root/lib/$name || -n $(find "$root/lib/jvm" -name "$name") ]] || install -m 755 "$path" "$root/lib/$name"
  done < <(needed_libraries "${originals[@]}")
}

copy_programs() {
  local program
  for program in "${programs[@]}"; do install -D "$build/$program" "$root/bin/${program##*/}"; done
  for program in "$root"/bin/* "$root"/lib/*.so*; do
    [[ -f $program ]] || continue
    cmake -DLIBRARY="$program" -P "$here/../../cmake/RemoveRpath.cmake" >/dev/null
  done
}

list_test_classes() {
  "$JAVA_HOME/bin/jar" --list --file "$root/sdk/share/java/tests/tornado-tests.jar" |
    sed -n 's,^\(tornado/tests/[^$]*Test\)\.class$,\1,p' | tr / . | sort
}

for file in sdk/share/java/tornado/tornado-cuda.jar "${programs[@]}"; do
  [[ -e $build/$file ]] || die "$build/$file is missing. 'make gpu-check' builds it, if BACKEND includes cuda"
done
[[ -x ${JAVA_HOME:-}/bin/jlink ]] || die "JAVA_HOME must be a JDK that has jlink"
command -v xz >/dev/null || die "xz is not on the PATH"

rm -rf "$root" "$archive"
mkdir -p "$root/lib"
trap 'rm -rf "$root"' EXIT
copy_sdk
thin_jar
link_java_runtime
copy_libraries
copy_programs
find "$root" -type f \( -name '*.so*' -o -path "$root/bin/*" \) -exec "${STRIP:-strip}" --strip-unneeded {} +
list_test_classes >"$root/test-classes.txt"
install "$here/run.sh" "$here/compare-sanitizers.sh" "$root"

tar -C "$build" --sort=name --owner=0 --group=0 --numeric-owner -c gpu-check | xz --x86 --lzma2=preset=4 -T0 >"$archive"
bytes=$(stat -c %s "$archive")
((bytes <= most_bytes)) || die "$archive has $bytes bytes, and may have $most_bytes"
echo "$archive: $((bytes / 1000000)) MB. On the GPU's machine: tar -xf gpu-check.tar.xz && gpu-check/run.sh"
