# A user's project, which takes tornado-cuda from an installed SDK, or with TORNADO_URL from git.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(TORNADO_URL)
  include(FetchContent)
  FetchContent_Declare(tornado-cuda GIT_REPOSITORY ${TORNADO_URL} GIT_TAG main)
  FetchContent_MakeAvailable(tornado-cuda)
else()
  find_package(tornado-cuda 0.1 REQUIRED)
endif()

add_executable(c_consumer consumer.c)
target_link_libraries(c_consumer PRIVATE tornado::cuda)
add_executable(cpp_consumer consumer.cpp)
target_link_libraries(cpp_consumer PRIVATE tornado::cuda)
