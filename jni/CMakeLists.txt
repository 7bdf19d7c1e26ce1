file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(tornado-cuda PRIVATE ${sources})
target_include_directories(tornado-cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tornado-cuda PRIVATE tornado_tools jni_headers)
