# The target `sdk` assembles build/sdk, which can be moved: only tornado-argfile holds its path, and the SDK's scripts
# keep that up to date.
# The shipped libraries are linked straight into its lib folder.
get_property(shipped_libraries GLOBAL PROPERTY TORNADO_SHIPPED_LIBRARIES)
set(api_jar ${TORNADO_SDK}/share/java/tornado/tornado-cuda.jar)

list(JOIN offered_backends " " backend_names)
configure_file(sdk/etc/build.conf.in ${TORNADO_SDK}/etc/build.conf @ONLY)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/sdk sdk/*)
list(FILTER files EXCLUDE REGEX "\\.in$")
foreach(file IN LISTS files)
  configure_file(sdk/${file} ${TORNADO_SDK}/${file} COPYONLY)
endforeach()

# Scripts written for TornadoVM read which backends there are.
list(TRANSFORM offered_backends APPEND -backend OUTPUT_VARIABLE listed_backends)
list(JOIN listed_backends , listed_backends)
file(CONFIGURE OUTPUT ${TORNADO_SDK}/etc/tornado.backend CONTENT "tornado.backends=${listed_backends}\n")

# For each, they pass one of these argument files to java. They have nothing to export here.
set(tornadovm_drivers common cpu cuda metal opencl ptx spirv)
foreach(driver IN LISTS tornadovm_drivers)
  file(CONFIGURE OUTPUT ${TORNADO_SDK}/etc/exportLists/${driver}-exports CONTENT "--enable-native-access=tornado.api\n")
endforeach()

# Maven runs in two steps, so that Java compiles alongside C++ and a change to C++ compiles no Java.
set(maven ${CMAKE_COMMAND} -E env JAVA_HOME=${TORNADO_JDK} MVN=${TORNADO_MAVEN} ${PROJECT_SOURCE_DIR}/scripts/maven.sh
  --file ${PROJECT_SOURCE_DIR}/java/pom.xml -Dtornado.build.dir=${java_build})

file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS java/* examples/pom.xml examples/src/* benchmarks/java/*)
list(FILTER java_sources EXCLUDE REGEX "/(java|examples)/([^/]+/)?target/")
# This list changes when a source is deleted, which no remaining source's time would show.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/java-sources.txt CONTENT "@java_sources@" @ONLY)

add_custom_command(OUTPUT ${java_build}/compiled.stamp VERBATIM
  COMMENT "Compiling Java"
  DEPENDS ${java_sources} ${PROJECT_BINARY_DIR}/java-sources.txt cmake/CollectJars.cmake
  COMMAND ${maven} -DskipTests package
  COMMAND ${CMAKE_COMMAND} -DFROM=${java_build} -DTO=${TORNADO_SDK}/share/java
    -P ${PROJECT_SOURCE_DIR}/cmake/CollectJars.cmake
  COMMAND ${CMAKE_COMMAND} -E touch ${java_build}/compiled.stamp)
add_custom_target(java_classes DEPENDS ${java_build}/compiled.stamp)

add_custom_command(OUTPUT ${api_jar} VERBATIM
  COMMENT "Packing the native libraries into tornado-cuda.jar"
  DEPENDS ${java_build}/compiled.stamp ${shipped_libraries}
  COMMAND ${maven} --projects api -Dtornado.native.dir=${TORNADO_SDK}/lib
    resources:resources antrun:run@pack-llvm jar:jar
  COMMAND ${CMAKE_COMMAND} -E copy ${java_build}/tornado-cuda/tornado-cuda.jar ${api_jar})

# They also name these modules.
list(TRANSFORM tornadovm_drivers PREPEND drivers. OUTPUT_VARIABLE alias_modules)
list(APPEND alias_modules annotation matrices runtime cublas cudnn cufft cusparse cutlass)
add_custom_command(OUTPUT ${java_build}/aliases.stamp VERBATIM
  COMMENT "Making the empty modules"
  DEPENDS cmake/AliasModules.cmake cmake/Sdk.cmake
  COMMAND ${CMAKE_COMMAND} "-DNAMES=${alias_modules}" -DJDK=${TORNADO_JDK} -DWORK=${java_build}/aliases
    -DTO=${TORNADO_SDK}/share/java/tornado -P ${PROJECT_SOURCE_DIR}/cmake/AliasModules.cmake
  COMMAND ${CMAKE_COMMAND} -E touch ${java_build}/aliases.stamp)

add_custom_target(sdk ALL VERBATIM
  COMMENT "The SDK is in ${TORNADO_SDK}"
  DEPENDS ${api_jar} ${java_build}/aliases.stamp
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
    -DTO=${TORNADO_SDK}/etc -P ${PROJECT_SOURCE_DIR}/cmake/WriteRevision.cmake
  COMMAND ${TORNADO_SDK}/bin/tornado --generate-argfile)
add_dependencies(sdk java_classes)
