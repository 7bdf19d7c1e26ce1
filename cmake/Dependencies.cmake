# Only headers are taken from these packages, so the library needs nothing but glibc when it runs.
find_package(Threads REQUIRED)

function(tornado_header_dependency name header)
  find_path(${name}_INCLUDE_DIR ${header} ${ARGN} REQUIRED)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

tornado_header_dependency(fmt_headers fmt/format.h)
tornado_header_dependency(xxhash_headers xxhash.h)

if(TORNADO_HAS_CUDA)
  set(toolkits HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda)
  tornado_header_dependency(cuda_headers cuda.h ${toolkits} PATH_SUFFIXES include targets/x86_64-linux/include)
  # The product opens NVRTC at run time. This copy is for the tests, and the SDK's last resort.
  find_library(TORNADO_NVRTC nvrtc ${toolkits} PATH_SUFFIXES lib64 lib REQUIRED)
  cmake_path(GET TORNADO_NVRTC PARENT_PATH nvrtc_folder)
  cmake_path(GET nvrtc_folder PARENT_PATH nvrtc_prefix)
endif()

find_package(Java 21 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(GET javac PARENT_PATH jdk_programs)
cmake_path(GET jdk_programs PARENT_PATH TORNADO_JDK)
tornado_header_dependency(jni_headers jvmti.h PATHS ${TORNADO_JDK}/include NO_DEFAULT_PATH)
target_include_directories(jni_headers SYSTEM INTERFACE ${TORNADO_JDK}/include/linux)
find_program(TORNADO_MAVEN mvn REQUIRED)

if(TORNADO_TESTS)
  find_package(GTest REQUIRED)
  find_package(benchmark 1.8 QUIET)
  if(NOT benchmark_FOUND)
    message(NOTICE "There is no Google Benchmark 1.8 or later, so the C++ benchmarks are left out.")
  endif()
endif()
