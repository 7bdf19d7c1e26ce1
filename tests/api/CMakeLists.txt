# These use the library as its callers do, through the public headers alone.
tornado_test(api USES tornado-cuda dlpack_headers ${CMAKE_DL_LIBS})

# The program holds the released texts, as gpu-check takes it to a machine without the sources.
file(GLOB released CONFIGURE_DEPENDS released/*.ir)
foreach(file IN LISTS released)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND released_texts "{\"${name}\", R\"ir(${text})ir\"},\n")
endforeach()
file(CONFIGURE OUTPUT released_texts.inc CONTENT "@released_texts@" @ONLY)
set_source_files_properties(released_ir_test.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

set(environment CUDA_PATH=${nvrtc_prefix} TORNADO_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache TORNADO_VERIFY_IR=true
  ${pocl_environment})
function(run_on test)
  set_tests_properties(${test} PROPERTIES
    SKIP_RETURN_CODE 77
    ENVIRONMENT "${environment};JAVA_HOME=${TORNADO_JDK}"
    ENVIRONMENT_MODIFICATION "TORNADO_BACKENDS=unset:;TORNADO_SIMULATE=unset:;${ARGN}")
endfunction()

# examples/cpp is a project of its own, which finds the SDK as a user's would.
set(examples ${CMAKE_CURRENT_BINARY_DIR}/examples)
add_test(NAME cpp_examples_build COMMAND ${CMAKE_CTEST_COMMAND}
  --build-and-test ${PROJECT_SOURCE_DIR}/examples/cpp ${examples} --build-generator ${CMAKE_GENERATOR} --build-noclean
  --build-options -DCMAKE_PREFIX_PATH=${TORNADO_SDK} -DCMAKE_COMPILE_WARNING_AS_ERROR=${TORNADO_WERROR}
    -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
add_test(NAME cpp_examples COMMAND ${CMAKE_CTEST_COMMAND} --test-dir ${examples} --output-on-failure --no-tests=error)
set_tests_properties(cpp_examples_build PROPERTIES FIXTURES_SETUP cpp_examples)
set_tests_properties(cpp_examples PROPERTIES FIXTURES_REQUIRED cpp_examples)
run_on(cpp_examples)

if(TORNADO_HAS_CPU)
  run_on(api_test TORNADO_BACKENDS=set:cpu)
elseif(TORNADO_HAS_CUDA)
  run_on(api_test TORNADO_SIMULATE=set:sm_90)
else()
  run_on(api_test TORNADO_BACKENDS=set:opencl)
endif()
if(opencl_loader AND (TORNADO_HAS_CPU OR TORNADO_HAS_CUDA))
  add_test(NAME api_test_opencl COMMAND api_test)
  run_on(api_test_opencl TORNADO_BACKENDS=set:opencl)
endif()
if(TORNADO_HAS_CUDA)
  add_test(NAME api_test_simulator COMMAND api_test)
  run_on(api_test_simulator TORNADO_SIMULATE=set:sm_90 TORNADO_SIMULATE_DEVICES=set:2)
  add_test(NAME api_test_ptx COMMAND api_test)
  run_on(api_test_ptx TORNADO_SIMULATE=set:sm_90 TORNADO_BACKENDS=set:ptx)
  add_test(NAME api_test_sanitizer COMMAND api_test --gtest_filter=Sanitized.*)
  run_on(api_test_sanitizer TORNADO_SANITIZE=set:true)
  add_test(NAME api_test_gpu COMMAND ${PROJECT_SOURCE_DIR}/tests/sdk/with-gpu.sh $<TARGET_FILE:api_test>)
  run_on(api_test_gpu)
endif()
