# shellcheck shell=bash
# Source this file from bash or zsh to use the SDK that holds it. It sets TORNADOVM_HOME, JAVA_HOME and PATH.
# Where the machine lacks a JDK, NVRTC or OpenCL, it points to those that the SDK was built with.

TORNADOVM_HOME=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]:-$0}")" >/dev/null && pwd)
export TORNADOVM_HOME
# shellcheck source=libexec/environment.sh
. "$TORNADOVM_HOME/libexec/environment.sh"

if tornado_find_jdk; then
  case $PATH in
    "$TORNADOVM_HOME/bin:$JAVA_HOME/bin:"*) ;;
    *) export PATH="$TORNADOVM_HOME/bin:$JAVA_HOME/bin:$PATH" ;;
  esac
  tornado_find_compilers
  tornado_write_argfile 2>/dev/null || true
else
  echo "setvars.sh: found no JDK 21 or later. Install one and set JAVA_HOME." >&2
  false
fi
