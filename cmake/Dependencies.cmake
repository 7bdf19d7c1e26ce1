# Only headers are taken from these packages, so the library needs nothing but glibc when it runs.
find_package(Threads REQUIRED)

function(tornado_header_dependency name header)
  find_path(${name}_INCLUDE_DIR ${header} ${ARGN} REQUIRED)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

tornado_header_dependency(fmt_headers fmt/format.h)
tornado_header_dependency(xxhash_headers xxhash.h)
tornado_header_dependency(cuda_headers cuda.h
  HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES include targets/x86_64-linux/include)

if(TORNADO_TESTS)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()
