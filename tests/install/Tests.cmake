# The course, and the tests of what users install. tests/sdk includes this.
set(checked_on_simulator --sanitize)
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/src/main/java/tornado/examples/course/*.java)
foreach(file IN LISTS lessons)
  cmake_path(GET file STEM lesson)
  foreach(device IN LISTS devices)
    if(device STREQUAL "simulator" OR NOT lesson MATCHES Cuda)
      sdk_test(${lesson}_${device} ${device} ${tornado} ${checked_on_${device}}
        -cp ${TORNADO_SDK}/share/java/examples/tornado-examples.jar tornado.examples.course.${lesson})
    endif()
  endforeach()
endforeach()

set(transformer -cp ${TORNADO_SDK}/share/java/examples/tornado-examples.jar tornado.examples.TransformerBlock)
foreach(device IN LISTS devices)
  sdk_test(transformer_block_${device} ${device} ${tornado} ${transformer})
endforeach()
if(TORNADO_HAS_CUDA)
  sdk_test(transformer_block_gpu gpu ${here}/with-gpu.sh ${tornado} ${transformer})
endif()

# install_test(name script [CONFIGURATIONS Slow]): a slow one runs only with `ctest -C Slow`.
function(install_test name script)
  sdk_test(${name} any ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${script} ${ARGN})
  list(JOIN devices " " device_names)
  list(JOIN backends "," backend_names)
  cmake_path(GET fmt_headers_INCLUDE_DIR PARENT_PATH dependencies)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    BUILD_FOLDER=${PROJECT_BINARY_DIR} VERSION=${PROJECT_VERSION} "DEVICES=${device_names}" BACKENDS=${backend_names}
    CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR} MVN=${TORNADO_MAVEN}
    CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} TORNADO_LLVM=${TORNADO_LLVM} CMAKE_PREFIX_PATH=${dependencies})
endfunction()

install_test(install_prefix prefix.sh)
install_test(install_archive archive.sh)
install_test(install_git_cmake fetch-content.sh CONFIGURATIONS Slow)
install_test(install_git_maven maven-install.sh CONFIGURATIONS Slow)
install_test(spark spark.sh CONFIGURATIONS Slow)
