find_library(NVRTC_LIBRARY nvrtc HINTS ${cuda_headers_INCLUDE_DIR}/../lib ${cuda_headers_INCLUDE_DIR}/../lib64)
if(NOT NVRTC_LIBRARY)
  set(NVRTC_LIBRARY libnvrtc.so)
endif()

add_library(simulator_harness STATIC harness/gpu.cpp)
target_include_directories(simulator_harness PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulator_harness PUBLIC cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(simulator_harness PRIVATE
  DEFAULT_DRIVER="$<TARGET_FILE:tornado_simulator>" DEFAULT_NVRTC="${NVRTC_LIBRARY}")
add_dependencies(simulator_harness tornado_simulator)

tornado_test(simulator USES simulator_harness)
# NVRTC has another code generator from sm_100 on, and the simulator has other lane loops for old processors.
add_test(NAME simulator_sm_120_without_avx2_test COMMAND simulator_test --gtest_filter=-Simulator.*:Strict*)
set_tests_properties(simulator_sm_120_without_avx2_test PROPERTIES
  ENVIRONMENT "TORNADO_SIMULATE=sm_120;TORNADO_SIMULATE_PORTABLE=1")
