# Writes tornado-argfile for the prefix that is being installed to.
get_filename_component(TORNADOVM_HOME "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
set(argfile "$ENV{DESTDIR}${TORNADOVM_HOME}/tornado-argfile")
configure_file("${argfile}.template" "${argfile}" ESCAPE_QUOTES)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${TORNADOVM_HOME}/tornado-argfile")
