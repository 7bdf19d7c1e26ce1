# What C and C++ users need in the SDK, and `cmake --install` and CPack, which copy the SDK as it is.
if(NOT PROJECT_IS_TOP_LEVEL)
  # The enclosing project's programs need only the libraries.
  install(DIRECTORY ${TORNADO_SDK}/lib/ TYPE LIB USE_SOURCE_PERMISSIONS)
  return()
endif()

configure_file(LICENSE ${TORNADO_SDK}/LICENSE COPYONLY)
configure_file(THIRD-PARTY-NOTICES ${TORNADO_SDK}/THIRD-PARTY-NOTICES COPYONLY)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} include/*)
file(GLOB_RECURSE stale_headers RELATIVE ${TORNADO_SDK} ${TORNADO_SDK}/include/*)
foreach(header IN LISTS headers)
  configure_file(${header} ${TORNADO_SDK}/${header} COPYONLY)
  list(REMOVE_ITEM stale_headers ${header})
endforeach()
foreach(header IN LISTS stale_headers)
  file(REMOVE ${TORNADO_SDK}/${header})
endforeach()

# These find the SDK from their own place, so they serve in the build folder, once installed, and after a move.
include(CMakePackageConfigHelpers)
set(package ${TORNADO_SDK}/lib/cmake/tornado-cuda)
configure_file(cmake/package/tornado-cuda-config.cmake.in ${package}/tornado-cuda-config.cmake @ONLY)
write_basic_package_version_file(${package}/tornado-cuda-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/package/tornado-cuda.pc.in ${TORNADO_SDK}/lib/pkgconfig/tornado-cuda.pc @ONLY)

install(DIRECTORY ${TORNADO_SDK}/ DESTINATION . USE_SOURCE_PERMISSIONS PATTERN tornado-argfile EXCLUDE)
if(TORNADO_HAS_JAVA)
  # The launchers would write it, but not into a prefix that belongs to root.
  install(SCRIPT cmake/package/InstallArgfile.cmake)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-linux-x86_64)
include(CPack)
