// CUDA C++ of your own, called directly, and as a task beside a generated kernel. It needs a GPU or the simulator.
#include <iostream>
#include <tornado/tornado.hpp>

using namespace tornado;

constexpr const char* kSource = R"(
template <typename T>
__global__ void reverse(T* x) {
  extern __shared__ T room[];
  room[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = room[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void count(int* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = i;
}
)";

int main() {
  const CudaProgram program(kSource, {.instances = {"reverse<int>"}});
  for (const auto& kernel : program.kernels()) std::cout << kernel.signature << " is " << kernel.symbol << '\n';

  DeviceArray<int> x(4);
  program.kernel("count")(x, 4);  // with a thread for each element

  const Kernel triple("triple", [](Array<int> y) { parallelFor(y.length(), [&](Value<int> i) { y[i] *= 3; }); });
  TaskGraph graph("mixed");
  graph.task("reverse", program.kernel("reverse<int>"), Grid::ofBlocks(1, 4, 4 * sizeof(int)), x)
      .task("triple", triple, x);
  ExecutionPlan(graph).execute();
  return x.read() == std::vector<int>{9, 6, 3, 0} ? 0 : 1;
}
