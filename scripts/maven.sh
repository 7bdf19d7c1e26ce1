#!/usr/bin/env bash
# Usage: maven.sh ARGUMENT...
# Runs $MVN, or mvn, as the build wants it. The user's MAVEN_OPTS come last, and so override these.
set -euo pipefail

# Maven's runs are too short to repay the optimising compiler.
options=-XX:TieredStopAtLevel=1

# conda's JDK brings its own certificates, which lack any that the administrator added for a company's mirror.
for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
  if [[ -s $store && -d ${JAVA_HOME:-}/../../conda-meta ]]; then
    options+=" -Djavax.net.ssl.trustStore=$store"
    break
  fi
done

MAVEN_OPTS="$options ${MAVEN_OPTS:-}" exec "${MVN:-mvn}" --batch-mode --quiet "$@"
