# A sanitizer's build hardly optimises, so most of its time would go on these headers. The ordinary build does without,
# so that it notices a missing #include.
function(precompile_for_sanitizers target)
  if(TORNADO_BUILD_SANITIZERS)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <deque> <filesystem> <functional> <map> <memory>
      <mutex> <optional> <ranges> <set> <span> <string> <unordered_map> <unordered_set> <vector> ${ARGN})
  endif()
endfunction()

# tornado_component(name [EXCEPT folder...] USES ...): the sources in and below this folder, as the static library
# tornado_<name>.
function(tornado_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXCEPT;USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  foreach(folder IN LISTS arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  add_library(tornado_${name} STATIC ${sources})
  target_include_directories(tornado_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tornado_${name} PUBLIC ${arg_USES})
  precompile_for_sanitizers(tornado_${name} <fmt/format.h>)
endfunction()

# A program that has the CPU device linked into it looks for LLVM in its own folder.
function(link_llvm_into_this_folder)
  if(TORNADO_HAS_CPU)
    file(CREATE_LINK ${TORNADO_SDK}/lib/libtornado-llvm.so ${CMAKE_CURRENT_BINARY_DIR}/libtornado-llvm.so SYMBOLIC)
  endif()
endfunction()

# tornado_test(name USES ...): this folder's sources, as the GoogleTest program and CTest test <name>_test.
function(tornado_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gtest GTest::gtest_main)
  # Optimising test bodies would only slow the build down.
  target_compile_options(${name}_test PRIVATE -O0)
  precompile_for_sanitizers(${name}_test <gtest/gtest.h>)
  link_llvm_into_this_folder()
  add_test(NAME ${name}_test COMMAND ${name}_test)
endfunction()

# tornado_benchmark(name USES ...): this folder's sources, as the Google Benchmark program <name>_benchmark.
function(tornado_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_benchmark ${sources})
  target_include_directories(${name}_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_benchmark PRIVATE ${arg_USES} benchmark::benchmark benchmark::benchmark_main)
  link_llvm_into_this_folder()
endfunction()

# Appends the path of each program that `folder` builds to `variable`, one to a line.
function(tornado_list_programs folder variable)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      string(APPEND ${variable} "$<TARGET_FILE:${target}>\n")
    endif()
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()
