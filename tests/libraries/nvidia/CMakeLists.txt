if(TORNADO_NVIDIA_ABSENT)
  return()
endif()

# One file, with a link to it for each soname.
set(doubles ${CMAKE_CURRENT_BINARY_DIR}/doubles)
add_library(nvidia_doubles SHARED doubles/doubles.cpp)
target_include_directories(nvidia_doubles PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(nvidia_doubles PRIVATE cuda_headers nvidia_headers)
target_compile_options(nvidia_doubles PRIVATE -O0)
set_target_properties(nvidia_doubles PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${doubles})
file(MAKE_DIRECTORY ${doubles})
set(cudnn_parts graph ops cnn heuristic engines_precompiled engines_runtime_compiled)
list(TRANSFORM cudnn_parts REPLACE ".+" "cudnn_\\0.so.9")
foreach(soname cublas.so.13 cublasLt.so.13 cufft.so.12 cusparse.so.12 cudnn.so.9 ${cudnn_parts})
  file(CREATE_LINK libnvidia_doubles.so ${doubles}/lib${soname} SYMBOLIC)
endforeach()

tornado_test(nvidia USES tornado_api tornado_simulator nvidia_doubles nvidia_headers)
target_compile_definitions(nvidia_test PRIVATE
  DOUBLES_FOLDER="${doubles}" OTHER_LIBRARY="$<TARGET_FILE:tornado_simulator>")
set(environment TORNADO_BACKENDS=cuda TORNADO_SIMULATE=sm_90 TORNADO_CUDA_DRIVER=$<TARGET_FILE:tornado_simulator>
  TORNADO_CUDA_NVRTC=${TORNADO_NVRTC} TORNADO_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
set_tests_properties(nvidia_test PROPERTIES ENVIRONMENT "${environment}")
add_test(NAME nvidia_test_without_nvrtc COMMAND nvidia_test --gtest_filter=CublasLt.*)
set_tests_properties(nvidia_test_without_nvrtc PROPERTIES ENVIRONMENT "${environment};TORNADO_CUDA_NVRTC=none")
add_test(NAME nvidia_test_sm_120 COMMAND nvidia_test --gtest_filter=*Blackwell*)
set_tests_properties(nvidia_test_sm_120 PROPERTIES ENVIRONMENT "${environment};TORNADO_SIMULATE=sm_120")

add_subdirectory(parts)
add_subdirectory(real)
