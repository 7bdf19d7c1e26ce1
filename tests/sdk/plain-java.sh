#!/usr/bin/env bash
# Usage: plain-java.sh SDK JDK_VERSION [JVM_OPTION...]
# Runs the demo as a user of the one jar would: plain `java -cp`, no flags, and no SDK around the jar.
set -euo pipefail
sdk=$1 version=$2
shift 2
root=$(dirname "$0")/../..
readonly skipped=77

# shellcheck source=/dev/null
. "$sdk/setvars.sh"

jdk=''
chosen=JDK${version}_HOME
for candidate in "${!chosen:-}" "$JAVA_HOME" /usr/lib/jvm/*; do
  if grep -qs "^JAVA_VERSION=\"${version}[^0-9]" "$candidate/release" && [[ -f $candidate/lib/libawt.so ]]; then
    jdk=$candidate
    break
  fi
done
if [[ -z $jdk ]]; then
  status=3
  if [[ -f $root/config/jdk$version.yml ]]; then
    status=0
    jdk=$("$root/scripts/conda-environment.sh" "$root/config/jdk$version.yml")/lib/jvm || status=$?
  fi
  if ((status != 0)); then
    echo "There is no JDK $version. Set $chosen, or install micromamba, mamba or conda." >&2
    exit $((status == 3 ? skipped : status))
  fi
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$sdk/share/java/tornado/tornado-cuda.jar" "$sdk/share/java/examples/tornado-examples.jar" "$scratch"
cd "$scratch"
"$jdk/bin/java" -version
env -u TORNADOVM_HOME "$jdk/bin/java" "$@" -cp tornado-cuda.jar:tornado-examples.jar \
  tornado.examples.LittlePlanet --size 256 --output planet.png
test -s planet.png
