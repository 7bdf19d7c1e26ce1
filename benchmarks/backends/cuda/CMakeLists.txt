tornado_benchmark(cuda USES tornado_cuda)
