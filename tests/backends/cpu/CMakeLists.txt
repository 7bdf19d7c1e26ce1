tornado_test(cpu USES tornado_cpu)
# Keeps the kernels that the tests compile out of the user's own cache.
set_tests_properties(cpu_test PROPERTIES ENVIRONMENT TORNADO_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernels)
