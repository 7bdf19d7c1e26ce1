// How many thread-instructions the simulator runs in a second on one core, and what loading and launching cost.
#include <benchmark/benchmark.h>

#include "simulator/harness/gpu.h"

namespace {

constexpr int kSide = 256;
constexpr int kElements = kSide * kSide;

constexpr const char* kKernels = R"(
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL saxpy(const float* in, float* out, int n) {
  if (INDEX < n * n) out[INDEX] = 2 * in[INDEX] + out[INDEX];
}

KERNEL matrixProduct(const float* in, float* out, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[INDEX / n * n + k] * in[k * n + INDEX % n];
  out[INDEX] = sum;
}

KERNEL tiledMatrixProduct(const float* in, float* out, int n) {
  __shared__ float a[16][16], b[16][16];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  const int row = blockIdx.x / (n / 16) * 16 + y, column = blockIdx.x % (n / 16) * 16 + x;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    a[y][x] = in[row * n + tile + x];
    b[y][x] = in[(tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

KERNEL mandelbrot(const float*, float* out, int n) {
  const float cx = 3.0f * (INDEX % n) / n - 2, cy = 3.0f * (INDEX / n) / n - 1.5f;
  int steps = 0;
  for (float x = 0, y = 0; steps < 200 && x * x + y * y < 4; ++steps) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  out[INDEX] = steps;
}

KERNEL floatMath(const float* in, float* out, int) {
  const float x = in[INDEX];
  out[INDEX] = expf(-x) * sinf(x) + logf(x) / sqrtf(x) + atan2f(x, 2);
}

KERNEL doubleMath(const float* in, float* out, int) {
  const double x = in[INDEX];
  out[INDEX] = exp(-x) * sin(x) + pow(x, 1.5) / sqrt(x) + atan2(x, 2.0);
}

KERNEL reduction(const float* in, float* out, int) {
  __shared__ float sums[8];
  float sum = in[INDEX];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(out, sums[threadIdx.x]);
})";

// Null on a real driver, which has no counters.
const std::string* ptx(benchmark::State& state) {
  if (!gpu::isSimulator()) {
    state.SkipWithMessage("needs the simulator");
    return nullptr;
  }
  gpu::bind();
  static const std::string kPtx = gpu::compileToPtx(kKernels);
  return &kPtx;
}

void execute(benchmark::State& state, const char* kernel) {
  if (ptx(state) == nullptr) return;
  const gpu::Program program(*ptx(state));
  std::vector<float> values(kElements);
  for (int i = 0; i < kElements; ++i) values[i] = 0.1F + static_cast<float>(i * 37 % 1000) / 100;
  const gpu::Buffer<float> in(values);
  const gpu::Buffer<float> out(values);
  DRIVER(tornadoSimResetCounters)();
  for ([[maybe_unused]] auto iteration : state) program.run(kernel, gpu::threads(256, kElements / 256), in, out, kSide);
  const auto instructions = static_cast<double>(DRIVER(tornadoSimCounter)("thread_instructions"));
  state.counters["thread_instructions"] = benchmark::Counter(instructions, benchmark::Counter::kIsRate);
}

void loadModule(benchmark::State& state) {
  const std::string* text = ptx(state);
  if (text == nullptr) return;
  for ([[maybe_unused]] auto iteration : state) const gpu::Program program(*text);
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(text->size()));
}

void launchOneWarp(benchmark::State& state) {
  if (ptx(state) == nullptr) return;
  const gpu::Program program(*ptx(state));
  const gpu::Buffer<float> data(32, 0.0F);
  for ([[maybe_unused]] auto iteration : state) program.run("saxpy", gpu::threads(32), data, data, kSide);
}

BENCHMARK_CAPTURE(execute, saxpy, "saxpy");
BENCHMARK_CAPTURE(execute, matrixProduct, "matrixProduct");
BENCHMARK_CAPTURE(execute, tiledMatrixProduct, "tiledMatrixProduct");
BENCHMARK_CAPTURE(execute, mandelbrot, "mandelbrot");
BENCHMARK_CAPTURE(execute, floatMath, "floatMath");
BENCHMARK_CAPTURE(execute, doubleMath, "doubleMath");
BENCHMARK_CAPTURE(execute, reduction, "reduction");
BENCHMARK(loadModule);
BENCHMARK(launchOneWarp);

}  // namespace
