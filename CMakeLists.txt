cmake_minimum_required(VERSION 3.25)
project(tornado-cuda VERSION 0.1.0 LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Settings)
include(Dependencies)
include(Components)

foreach(folder IN ITEMS
    src/support src/ir src/bytecode src/passes src/codegen src/runtime src/backends/cuda src/backends/cpu
    src/simulator jni)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(TORNADO_TESTS)
  enable_testing()
  file(GLOB suites CONFIGURE_DEPENDS tests/*/CMakeLists.txt tests/backends/*/CMakeLists.txt benchmarks/*/CMakeLists.txt)
  foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endif()
