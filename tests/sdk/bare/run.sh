#!/usr/bin/env bash
# Usage: run.sh SDK cpu|simulator TEST...
# Runs the doctor and then the tests as in a bare container: on a Java runtime of java.base alone, as a user who is not
# root and has no home, with no PATH or other variable, and with the one jar besides those of the tests.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
jars=$1/share/java device=$2
shift 2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# A conda JDK has some of its libraries beside it, where its RPATH finds them.
"$JAVA_HOME/bin/jlink" --add-modules java.base --output lib/jvm --no-header-files --no-man-pages
beside=$(readlink -f "$JAVA_HOME/..")
ldd "$JAVA_HOME"/lib/{server/libjvm,libjli,libzip}.so | awk '$3 ~ /^\// { print $1, $3 }' | while read -r name path; do
  if [[ $(dirname "$(readlink -f "$path")") == "$beside" ]]; then cp -Lf "$path" "lib/$name"; fi
done

mkdir tests
cp "$jars/tornado/tornado-cuda.jar" .
cp "$jars"/tools/*.jar tests
# JUnit searches a jar for a package's tests only with the module jdk.zipfs.
(mkdir classes && cd classes && "$JAVA_HOME/bin/jar" --extract --file "$jars/tests/tornado-tests.jar")
"$JAVA_HOME/bin/javac" -cp 'tests/*' -d logging "$here/LoggerFactory.java"
chmod -R a+rX,a-w lib tests classes logging tornado-cuda.jar
trap 'chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
chmod 555 .

readonly nobody=65534
java=("$(command -v env)" -i "$scratch/lib/jvm/bin/java" -ea -Duser.home=/nonexistent -Dtornado.recover.bailout=false)
((EUID != 0)) || java=(setpriv "--reuid=$nobody" "--regid=$nobody" --clear-groups "${java[@]}")

doctor() { "${java[@]}" -jar tornado-cuda.jar 2>&1; }
if [[ $device == cpu ]]; then
  java+=(-Dtornado.backends=cpu)
else
  java+=(-Dtornado.simulate=sm_90)
  # A machine that has a toolkit in one of the usual places is told to do without.
  [[ $(doctor) == *"emitting PTX"* ]] || java+=(-Dtornado.cuda.nvrtc=none)
fi
report=$(doctor) || { echo "$report" && exit 1; }
echo "$report"
[[ $device == cpu || $report == *"emitting PTX"* ]]

"${java[@]}" -cp "$scratch/tornado-cuda.jar:$scratch/logging:$scratch/classes:$scratch/tests/*" tornado.tools.TestRunner "$@"
