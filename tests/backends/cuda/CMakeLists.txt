tornado_test(cuda USES gpu_tests tornado_cuda)
target_compile_definitions(cuda_test PRIVATE
  BUILT_SIMULATOR="$<TARGET_FILE:tornado_simulator>" BUILT_NVRTC="${TORNADO_NVRTC}")
add_dependencies(cuda_test tornado_simulator)

add_test(NAME cuda_test_gpu COMMAND ${PROJECT_SOURCE_DIR}/tests/sdk/with-gpu.sh $<TARGET_FILE:cuda_test>)
# The tests that are left out need NVRTC.
add_test(NAME cuda_test_ptx COMMAND cuda_test "--gtest_filter=-Nvrtc*:ToolkitHeaders.*:UserCode.*:Target.*")
set_tests_properties(cuda_test cuda_test_gpu cuda_test_ptx PROPERTIES
  SKIP_RETURN_CODE 77
  ENVIRONMENT TORNADO_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
  ENVIRONMENT_MODIFICATION "TORNADO_SIMULATE=unset:;TORNADO_BACKENDS=unset:")
set_property(TEST cuda_test_ptx APPEND PROPERTY ENVIRONMENT_MODIFICATION TORNADO_BACKENDS=set:ptx)
set_property(TEST cuda_test_gpu APPEND PROPERTY ENVIRONMENT TORNADO_TEST_DRIVER=libcuda.so.1)
