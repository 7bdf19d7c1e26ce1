if(EXISTS ${PROJECT_SOURCE_DIR}/src/passes/pipeline.cpp)
  tornado_test(runtime USES tornado_runtime)
endif()
