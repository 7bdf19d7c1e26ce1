#!/usr/bin/env bash
# Runs `mvn install` in a fresh clone, deletes the clone, and builds and runs a project that depends on the result.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

publish_sources
git clone --quiet "$url" clone
use_repository git
BACKEND=$BACKENDS CCACHE_BASEDIR=$scratch maven --file clone/pom.xml install
rm -rf clone

installed=$repository/io/github/tornado-cuda
[[ $(ls "$installed") == tornado-cuda ]] || complain "More than one artifact was installed: $(ls "$installed")"
holds() {
  local jar=$installed/tornado-cuda/$VERSION/tornado-cuda-$VERSION$1.jar
  [[ $("$JAVA_HOME/bin/jar" --list --file "$jar") == *"$2"* ]] || complain "$jar lacks $2"
}
holds '' libtornado-cuda.so
holds -sources arrays/FloatArray.java
holds -javadoc arrays/FloatArray.html
holds -javadoc cuda/CudaProgram.html
run_maven_consumer
