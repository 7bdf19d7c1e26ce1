# For each of NAMES, puts into TO a jar whose module tornado.<name> is empty and requires tornado.api.
file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${TO})
# A stand-in, so that the jars need not wait for the real one.
file(WRITE ${WORK}/sources/tornado.api/module-info.java "module tornado.api {}\n")
foreach(name IN LISTS NAMES)
  file(WRITE ${WORK}/sources/tornado.${name}/module-info.java
    "module tornado.${name} { requires transitive tornado.api; }\n")
endforeach()

file(GLOB sources ${WORK}/sources/*/module-info.java)
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${JDK}/bin/javac --release 21 --module-source-path ${WORK}/sources -d ${WORK}/classes ${sources})

foreach(name IN LISTS NAMES)
  string(REPLACE . - jar tornado.${name})
  execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY ${WORK}/classes/tornado.${name}
    COMMAND ${CMAKE_COMMAND} -E tar cf ${TO}/${jar}.jar --format=zip --mtime=2026-01-01 module-info.class)
endforeach()
