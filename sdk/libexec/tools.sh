# shellcheck shell=bash
# shellcheck disable=SC2154  # set by launcher.sh
# `tornado compile` and `tornado doctor`.

# The rest of the doctor is written in Java.
examine_jdk() {
  tornado_is_suitable_jdk "${JAVA_HOME:-}" && return
  [[ -z ${JAVA_HOME:-} ]] && tornado_find_jdk && return
  local place folder found
  echo "broken   JDK          JDK 21 or later is needed, and a JAVA_HOME that is set must hold it. Looked in:"
  for place in "JAVA_HOME=${JAVA_HOME:-}" "the PATH=$(tornado_jdk_on_path)" "the build's=$tornado_build_jdk"; do
    folder=${place#*=}
    tornado_is_suitable_jdk "$folder" || true
    found=${tornado_jdk_version:+JDK $tornado_jdk_version}
    printf '%24s%s%s: %s\n' '' "${place%%=*}" "${folder:+ ($folder)}" "${found:-no JDK}"
  done
  printf '%22s%s\n' '' "Install one, such as conda-forge's openjdk, and set JAVA_HOME to it."
  exit 1
}

# Usage: run_tool NAME [ARGUMENT...]
# Takes the options that are for the JVM, and leaves the others to the tool.
run_tool() {
  local tool=$1 rest=()
  shift
  while (($# > 0)); do
    consumed=1
    case $1 in
      -cp | -classpath | --cp | --classpath | --class-path | -cp=* | --cp=* | --classpath=* | --class-path=* | \
        -D?* | -J* | --jvm | --jvm=* | --simulate | --simulate=* | -d | --debug | --version)
        take_common_option "$@"
        ;;
      *) rest+=("$1") ;;
    esac
    shift "$consumed"
  done
  local main=tornado.tools.Compile
  if [[ $tool == doctor ]]; then
    examine_jdk
    main=uk.ac.manchester.tornado.internal.Doctor
  fi
  run_on_class_path "$jars/tools/tornado-tools.jar:$(user_class_path)" "$main" "${rest[@]}"
}
