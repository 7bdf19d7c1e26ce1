// What kernels do with each kind of memory.
#include "simulator/fixtures.h"

namespace gpu {
namespace {

using KernelMemory = AnyDriver;

TEST_F(KernelMemory, ParametersKeepTheirSizesAndSigns) {
  struct Table {
    int16_t values[3];
    double scale;
  };
  const Program program(R"(struct Table { short values[3]; double scale; };
    KERNEL k(signed char c, double* out, unsigned short s, Table table, bool b, float f) {
      out[threadIdx.x] = c + s + table.values[threadIdx.x] * table.scale + b + f;
    })");
  const Buffer<double> out(3);
  program.run("k", threads(3), int8_t{-100}, out, uint16_t{60000}, Table{{-2, 4, 6}, 0.5}, true, 0.25F);
  EXPECT_EQ(out.read(), (std::vector{59900.25, 59903.25, 59904.25}));
}

TEST_F(KernelMemory, VectorAndNarrowAccesses) {
  const Program program(R"(KERNEL k(const char4* __restrict__ in, int4* out, double2* wide) {
    char4 c = in[threadIdx.x];
    out[threadIdx.x] = make_int4(c.w, (unsigned char)c.z, c.y, ((const volatile short*)in)[2 * threadIdx.x]);
    double2 d = wide[threadIdx.x];
    wide[threadIdx.x] = make_double2(d.y, d.x);
  })");
  const Buffer<int8_t> in({1, 2, -3, -4, -1, -1, 7, 8});
  const Buffer<int> out(8);
  const Buffer<double> wide({1, 2, 3, 4});
  program.run("k", threads(2), in, out, wide);
  EXPECT_EQ(out.read(), (std::vector{-4, 253, 2, 513, 8, 7, -1, -1}));
  EXPECT_EQ(wide.read(), (std::vector<double>{2, 1, 4, 3}));
}

TEST_F(KernelMemory, OneGenericAccessReachesEverySpace) {
  const Program program(
      R"(__device__ __noinline__ int bump(int* p) { return ++*p + 100 * __isShared(p) + 1000 * __isGlobal(p); }
    KERNEL k(int* out) {
      __shared__ int fixed[32];
      extern __shared__ int sized[];
      const int t = threadIdx.x;
      int own[2] = {40, 50};
      fixed[t] = 10, sized[t] = 20, out[t] = 30;
      int* places[] = {fixed + t, sized + t, out + t, own + t / 16};
      out[t] = bump(places[t % 4]);
    })");
  const Buffer<int> out(32);
  program.run("k", {.block = {32, 1, 1}, .sharedBytes = 128}, out);
  EXPECT_EQ(out.read(), tabulate(32, [](int t) { return std::array{111, 121, 1031, t < 16 ? 41 : 51}[t % 4]; }));
}

TEST_F(KernelMemory, ModuleVariablesAreInitialisedAndPersist) {
  const Program program(R"(__device__ int table[4] = {1, 2, -3}, launches;
    __device__ int* second = table + 1;
    __constant__ float scales[2] = {1.5f, 10};
    struct __attribute__((packed)) Odd { char c; const char* text; };
    __device__ Odd odd = {1, "AB"};
    KERNEL k(int* out) { out[0] = second[1] * scales[launches++] + table[3]; out[1] = odd.text[1]; })");
  const Buffer<int> out(2);
  program.run("k", {}, out);
  program.run("k", {}, out);
  EXPECT_EQ(out.read(), (std::vector{-30, int{'B'}}));

  CUdeviceptr address = 0;
  size_t bytes = 0;
  int launches = 0;
  check(DRIVER(cuModuleGetGlobal)(&address, &bytes, program.module(), "launches"));
  ASSERT_EQ(bytes, sizeof launches);
  check(DRIVER(cuMemcpyDtoH)(&launches, address, bytes));
  EXPECT_EQ(launches, 2);
}

TEST_F(KernelMemory, AtomicsCountEveryThread) {
  const Program program(R"(KERNEL k(int* out, double* sum) {
    __shared__ float part;
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) part = 0;
    __syncthreads();
    atomicAdd(&part, 0.5f);
    atomicAdd(out, i), atomicMin(out + 1, 5 - i), atomicMax((unsigned*)out + 2, 5 - i), atomicOr(out + 3, 1 << i % 9);
    atomicXor(out + 4, i), atomicInc((unsigned*)out + 5, 6), atomicDec((unsigned*)out + 6, 6);
    for (int old = 0, seen; (seen = atomicCAS(out + 7, old, old + 2)) != old;) old = seen;
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(sum, (double)part);
  })");
  const Buffer<int> out(8, 0);
  const Buffer<double> sum(1, 0.0);
  program.run("k", threads(50, 3), out, sum);
  EXPECT_EQ(out.read(), (std::vector{11175, -144, -1, 511, 1, 3, 4, 300}));
  EXPECT_EQ(sum.read()[0], 75);
}

TEST_F(KernelMemory, GlobalFloatAtomicsFlushSubnormals) {
  const Buffer<float> out(1, 0.0F);
  Program("KERNEL k(float* out, float x) { atomicAdd(out, x); }").run("k", threads(4), out, 1e-40F);
  EXPECT_EQ(out.read()[0], 0);
}

TEST_F(KernelMemory, WideAtomicsWorkOnMappedHostMemory) {
  void* host = nullptr;
  CUdeviceptr mapped = 0;
  check(DRIVER(cuMemHostAlloc)(&host, 16, CU_MEMHOSTALLOC_DEVICEMAP));
  check(DRIVER(cuMemHostGetDevicePointer)(&mapped, host, 0));
  auto* words = static_cast<uint64_t*>(host);
  words[0] = UINT64_MAX;
  words[1] = 0;
  Program(R"(KERNEL k(unsigned long long* words) {
    atomicMin(words, (100ull - threadIdx.x) << 40);
    if (threadIdx.x == 7) atomicCAS(words + 1, 0, 1ull << 50);
    __threadfence_system();
  })")
      .run("k", threads(64), mapped);
  EXPECT_EQ(words[0], uint64_t{37} << 40);
  EXPECT_EQ(words[1], uint64_t{1} << 50);
  check(DRIVER(cuMemFreeHost)(host));
}

TEST_F(KernelMemory, PrintfWritesToStandardOutput) {
  const Program program(R"(KERNEL k(long long n) { printf("%d%% %5.2f %s %llx|%-3c|\n", -1, 2.5f, "text", n, 'x'); })");
  testing::internal::CaptureStdout();
  program.run("k", {}, int64_t{1} << 40);
  check(DRIVER(cuCtxSynchronize)());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "-1%  2.50 text 10000000000|x  |\n");
}

}  // namespace
}  // namespace gpu
