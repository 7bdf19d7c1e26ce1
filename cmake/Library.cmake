# libtornado-cuda.so. With Java, jni/ adds its own sources.
add_library(tornado-cuda SHARED)
add_library(tornado::cuda ALIAS tornado-cuda)
target_include_directories(tornado-cuda INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_sources(tornado-cuda PRIVATE $<TARGET_OBJECTS:tornado_api>)
target_link_libraries(tornado-cuda PRIVATE tornado_api)
target_compile_features(tornado-cuda INTERFACE cxx_std_20)
if(TORNADO_HAS_CUDA)
  # So that a project which fetches this one gets the simulator without naming it.
  add_dependencies(tornado-cuda tornado_simulator)
endif()

set(exports tornado_*)
if(TORNADO_HAS_JAVA)
  list(APPEND exports JNI_OnLoad)
endif()
tornado_shipped_library(tornado-cuda EXPORTS ${exports})
