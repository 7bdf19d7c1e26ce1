# Tests of the assembled SDK: everything written in Java runs from here, through the launchers.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME toolchain COMMAND ${here}/toolchain.sh ${PROJECT_SOURCE_DIR})

set(tornado ${TORNADO_SDK}/bin/tornado)
set(tornado_test ${TORNADO_SDK}/bin/tornado-test --ea)
set(emitted ${CMAKE_CURRENT_BINARY_DIR}/kernels)

# The environment that selects each device.
set(cpu TORNADO_BACKENDS=set:cpu)
set(simulator TORNADO_SIMULATE=set:sm_90)
set(ptx ${simulator} TORNADO_BACKENDS=set:ptx)
set(gpu_ptx TORNADO_BACKENDS=set:ptx)
set(gpu TORNADO_BACKENDS=set:cuda)
set(opencl TORNADO_BACKENDS=set:opencl)
set(any)
if(TORNADO_HAS_CPU)
  list(APPEND devices cpu)
endif()
if(TORNADO_HAS_CUDA)
  list(APPEND devices simulator)
endif()
if(opencl_loader)
  list(APPEND devices opencl)
endif()
list(GET devices 0 first_device)
# For tests of many or large kernels, which PoCL would take minutes over.
set(quick_devices ${devices})
list(REMOVE_ITEM quick_devices opencl)

set(environment
  JAVA_HOME=${TORNADO_JDK}
  CUDA_PATH=${nvrtc_prefix}
  TORNADO_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
  TORNADO_RECOVER_BAILOUT=false
  ${pocl_environment})

# sdk_test(name device command...): a test that does not depend on the user's choice of JDK, device or cache. Its JVMs
# run under -Xcheck:jni.
function(sdk_test name device program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  add_test(NAME ${name} COMMAND ${here}/checked-jni.sh ${program} ${ARGN})
  set(selection TORNADO_BACKENDS=unset: TORNADO_SIMULATE=unset: ${${device}})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77
    TIMEOUT 1800
    ENVIRONMENT "${environment}"
    ENVIRONMENT_MODIFICATION "${selection}")
endfunction()

add_library(careless_agent MODULE careless_agent.cpp)
target_link_libraries(careless_agent PRIVATE jni_headers)
sdk_test(jni_warnings_are_noticed any ${TORNADO_JDK}/bin/java -agentpath:$<TARGET_FILE:careless_agent> -version)
set_tests_properties(jni_warnings_are_noticed PROPERTIES PASS_REGULAR_EXPRESSION "-Xcheck:jni has complained")

sdk_test(java_api ${first_device} ${tornado_test}
  -cp ${java_build}/tornado-cuda/test-classes:${java_build}/tornado-cuda/test-lib/*)
set_tests_properties(java_api PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/java/api)
sdk_test(java_examples ${first_device} ${tornado_test}
  -cp ${java_build}/tornado-examples/test-classes:${TORNADO_SDK}/share/java/examples/* tornado.examples.PictureTest)

if(nvtx_INCLUDE_DIR)
  add_library(range_printer MODULE range_printer.c)
  target_include_directories(range_printer SYSTEM PRIVATE ${nvtx_INCLUDE_DIR})
  sdk_test(nvtx_ranges ${first_device} ${CMAKE_COMMAND} -E env NVTX_INJECTION64_PATH=$<TARGET_FILE:range_printer>
    ${tornado} -cp ${java_build}/tornado-tools/test-classes tornado.samples.MarksAPhase)
  set_tests_properties(nvtx_ranges PROPERTIES PASS_REGULAR_EXPRESSION ".phase .*.first .*second .*]]done")
endif()

sdk_test(launchers ${first_device} ${tornado_test} -cp ${java_build}/tornado-tools/test-classes tornado.tools)
# Every other test here relies on this, so it cannot be left to a test that tornado-test itself reports.
sdk_test(launchers_report_failure ${first_device} bash -c [["$@" \; test $? = 1]] -
  ${tornado_test} -cp ${java_build}/tornado-tools/test-classes tornado.samples.Jupiter)

foreach(device IN LISTS devices)
  foreach(jdk 21 25)
    sdk_test(plain_java_${jdk}_${device} ${device} ${here}/plain-java.sh ${TORNADO_SDK} ${jdk})
  endforeach()
endforeach()

# Each benchmark's kernel and twins must agree. Nothing is timed.
foreach(device IN LISTS devices)
  sdk_test(java_benchmarks_${device} ${device}
    ${tornado} -cp ${TORNADO_SDK}/share/java/benchmarks/* tornado.benchmarks.Main --check)
endforeach()

include(${PROJECT_SOURCE_DIR}/tests/compilers/Tests.cmake)
include(${PROJECT_SOURCE_DIR}/tests/install/Tests.cmake)

# The caps are in KB of writable memory, which includes the compiler's stacks, and in seconds of processor time.
sdk_test(limits ${first_device} bash -c [[ulimit -d 2500000 -t 120 && exec "$@"]] -
  ${tornado_test} "-J-Xmx384m -XX:+UseSerialGC -XX:TieredStopAtLevel=1" tornado.limits.LimitsTest)
foreach(device IN LISTS quick_devices)
  sdk_test(limits_of_stacks_${device} ${device} ${tornado_test} tornado.limits.SmallStackTest)
endforeach()
foreach(device IN LISTS devices)
  sdk_test(endurance_${device} ${device} ${tornado_test} -Dendurance.plans=100000 tornado.tests.plans.EnduranceTest
    CONFIGURATIONS Slow)
endforeach()

foreach(device IN LISTS quick_devices)
  set(bare ${here}/bare/run.sh ${TORNADO_SDK} ${device})
  sdk_test(bare_machine_${device} any ${bare} tornado.tests.KernelContextTest tornado.tests.FaultTest)
  sdk_test(bare_machine_${device}_all any ${bare} tornado.tests CONFIGURATIONS Slow)
endforeach()

if(TORNADO_HAS_CPU)
  sdk_test(kernels_cpu cpu ${tornado_test} tornado.tests)
endif()

if(TORNADO_HAS_CUDA)
  sdk_test(kernels_gpu gpu ${here}/with-gpu.sh ${tornado_test} tornado.tests)
  sdk_test(kernels_simulator simulator ${tornado_test} --sanitize -Dtornado.print.kernel.dir=${emitted} tornado.tests)
  sdk_test(kernels_gpu_ptx gpu_ptx ${here}/with-gpu.sh ${tornado_test} tornado.tests)
  sdk_test(kernels_ptx ptx ${tornado_test} --sanitize tornado.tests)
  sdk_test(java_benchmarks_ptx ptx ${tornado} -cp ${TORNADO_SDK}/share/java/benchmarks/* tornado.benchmarks.Main --check)
  set(both_ways ${simulator} TORNADO_BACKENDS=set:cuda,ptx)
  sdk_test(one_gpu_both_ways both_ways ${tornado_test} tornado.tests.plans.SeveralDevicesTest)
  # The sanitizer reports races, which are ordered only without it.
  sdk_test(races_simulator simulator ${tornado_test} tornado.tests.RaceTest)
  sdk_test(java_benchmarks_mma simulator
    ${tornado} -cp ${TORNADO_SDK}/share/java/benchmarks/* tornado.benchmarks.Main mma)
  sdk_test(two_devices_simulator simulator ${CMAKE_COMMAND} -E env TORNADO_SIMULATE_DEVICES=2
    ${tornado_test} tornado.tests.plans.SeveralDevicesTest)

  add_executable(compile_kernels compile_kernels.cpp)
  target_link_libraries(compile_kernels PRIVATE tornado_cuda)
  add_test(NAME kernels_forget COMMAND ${CMAKE_COMMAND} -E rm -rf ${emitted})
  sdk_test(kernels_to_cubins simulator compile_kernels ${TORNADO_NVRTC} ${emitted} sm_75 sm_90)
  set_tests_properties(kernels_forget PROPERTIES FIXTURES_SETUP no_kernels)
  set_tests_properties(kernels_simulator PROPERTIES FIXTURES_REQUIRED no_kernels FIXTURES_SETUP emitted_kernels)
  set_tests_properties(kernels_to_cubins PROPERTIES FIXTURES_REQUIRED emitted_kernels)

  # Other releases of NVRTC are large downloads, so only `make nvrtc-test` has them run and assemble kernels.
  set(slow CONFIGURATIONS Slow)
  set(sample AtomicTest KernelContextTest LowPrecisionTest NamingTest tensor.MatrixProductTest tensor.TileTest)
  list(TRANSFORM sample PREPEND tornado.tests.)
  foreach(release 11.8 12.0 12.9 13.4)
    set(with_nvrtc ${here}/with-nvrtc.sh ${release})
    set(assemble ${with_nvrtc} $<TARGET_FILE:compile_kernels> [[@NVRTC@]])
    set(own ${emitted}-${release})
    add_test(NAME nvrtc_${release}_forget COMMAND ${CMAKE_COMMAND} -E rm -rf ${own} ${slow})
    sdk_test(nvrtc_${release}_sample simulator ${with_nvrtc} ${tornado_test} -Dtornado.print.kernel.dir=${own} ${sample}
      ${slow})
    sdk_test(nvrtc_${release}_cubins simulator ${assemble} ${own} sm_80 sm_90 ${slow})
    sdk_test(nvrtc_${release}_all simulator ${assemble} ${emitted} sm_75 sm_90 ${slow})
    set_tests_properties(nvrtc_${release}_forget PROPERTIES FIXTURES_SETUP no_sample_${release})
    set_tests_properties(nvrtc_${release}_sample PROPERTIES
      FIXTURES_REQUIRED no_sample_${release} FIXTURES_SETUP sample_${release})
    set_tests_properties(nvrtc_${release}_cubins PROPERTIES FIXTURES_REQUIRED sample_${release})
    set_tests_properties(nvrtc_${release}_all PROPERTIES FIXTURES_REQUIRED emitted_kernels)
  endforeach()

  # So is ptxas, which `make ptxas-test` fetches.
  foreach(architecture sm_75 sm_90 sm_120)
    set(assemble ${here}/assemble-ptx.sh ${TORNADO_SDK} ${architecture})
    sdk_test(ptxas_${architecture}_sample any ${assemble} ${sample} tornado.tests.MathTest ${slow})
    sdk_test(ptxas_${architecture}_all any ${assemble} tornado.tests ${slow})
  endforeach()
endif()

if(TORNADO_HAS_CPU AND TORNADO_HAS_CUDA)
  # The fuzzer starts a process of its own for each device.
  sdk_test(fuzzer_itself any ${tornado_test} tornado.fuzz)
  set(fuzz ${tornado} -cp ${TORNADO_SDK}/share/java/tests/* tornado.fuzz.Fuzz --seed 1)
  sdk_test(fuzz any ${fuzz} --count 300)
  sdk_test(fuzz_ptx any ${fuzz} --count 100 --devices ptx)
  sdk_test(fuzz_loops any ${fuzz} --suite loops --count 70)
  sdk_test(fuzz_nests any ${fuzz} --suite nests --count 28)
  sdk_test(fuzz_graphs any ${fuzz} --suite graphs --count 40)
endif()

if(opencl_loader)
  # PoCL takes a good part of a second for each kernel, so these are the longest tests, and should start first.
  sdk_test(kernels_opencl opencl ${tornado_test} tornado.tests)
  set(posing ${opencl} TORNADO_OPENCL_LOADER=set:$<TARGET_FILE:posing_loader>)
  sdk_test(kernels_opencl_as_gpu posing ${tornado_test} tornado.tests.optimizations.RowTest
    tornado.tests.optimizations.TilingTest tornado.tests.ReduceTest)
  sdk_test(fuzz_opencl any ${tornado} -cp ${TORNADO_SDK}/share/java/tests/* tornado.fuzz.Fuzz --seed 1 --count 60
    --devices opencl --jobs 1)
  set_tests_properties(kernels_opencl kernels_opencl_as_gpu fuzz_opencl PROPERTIES COST 1000)
endif()

if(opencl_loader AND TORNADO_HAS_CPU AND TORNADO_HAS_CUDA)
  set(all_three ${simulator} TORNADO_BACKENDS=set:cuda,opencl,cpu)
  sdk_test(three_backends all_three ${tornado_test} tornado.tests.plans.SeveralDevicesTest)
  sdk_test(opencl_drivers any ${tornado_test} -cp ${java_build}/tornado-tools/test-classes
    -Dposing.loader=$<TARGET_FILE:posing_loader> -Dbroken.driver=$<TARGET_FILE:broken_driver> tornado.tools.OpenClTest)
endif()
