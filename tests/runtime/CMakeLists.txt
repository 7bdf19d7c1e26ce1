tornado_test(runtime USES tornado_runtime)
