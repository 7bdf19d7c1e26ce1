# shellcheck shell=bash
# Finds what the SDK needs at run time. setvars.sh sources this too, so it must work in zsh and keep to its own names.

tornado_build_jdk='' tornado_build_cuda='' tornado_build_opencl=''
# shellcheck source=/dev/null
. "$TORNADOVM_HOME/etc/build.conf"

# Sets tornado_jdk_version from the JDK's release file, which is far quicker than starting it.
tornado_is_suitable_jdk() {
  local line
  tornado_jdk_version=''
  [[ -n $1 && -x $1/bin/java && -r $1/release ]] || return 1
  while read -r line; do
    if [[ $line == JAVA_VERSION=* ]]; then
      line=${line#*\"}
      line=${line#1.}
      tornado_jdk_version=${line%%[!0-9]*}
    fi
  done <"$1/release"
  ((${tornado_jdk_version:-0} >= 21))
}

tornado_jdk_on_path() {
  local java
  java=$(command -v java) && java=$(readlink -f "$java") || return 0
  if [[ -r ${java%/bin/java}/release ]]; then
    echo "${java%/bin/java}"
  else # a version manager's shim
    java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java\.home = //p'
  fi
}

tornado_use_jdk() { tornado_is_suitable_jdk "$1" && export JAVA_HOME="$1"; }

tornado_find_jdk() {
  tornado_use_jdk "${JAVA_HOME:-}" || tornado_use_jdk "$(tornado_jdk_on_path)" || tornado_use_jdk "$tornado_build_jdk"
}

# The machine's own CUDA toolkit comes first, since it is the one likely to match the driver.
tornado_find_compilers() {
  if [[ -z ${CUDA_PATH:-}${CUDA_HOME:-} && ! -e /usr/local/cuda/lib64/libnvrtc.so && -d $tornado_build_cuda ]]; then
    export CUDA_PATH="$tornado_build_cuda"
  fi
  # This loader knows only the drivers that came with it, so it must not hide the machine's own.
  if [[ -z ${TORNADO_OPENCL_LOADER:-} && -e $tornado_build_opencl && ! -d /etc/OpenCL/vendors ]]; then
    export TORNADO_OPENCL_LOADER="$tornado_build_opencl"
  fi
}

# An argument file cannot name a variable, so the SDK's is written again whenever the SDK has moved.
tornado_write_argfile() {
  local file=$TORNADOVM_HOME/tornado-argfile home=${TORNADOVM_HOME//\\/\\\\} text
  text=$(<"$file.template")
  text="${text%%\$\{TORNADOVM_HOME\}*}${home//\"/\\\"}${text#*\$\{TORNADOVM_HOME\}}"
  [[ -f $file && $(<"$file") == "$text" ]] || { printf '%s\n' "$text" >|"$file.$$" && command mv -f "$file.$$" "$file"; }
}
