// The Driver API's rules, as a real driver applies them.
#include <cstring>
#include <thread>

#include "simulator/fixtures.h"

namespace gpu {
namespace {

using DriverApi = AnyDriver;

constexpr const char* kIncrement = "KERNEL k(int* p) { ++p[blockIdx.x * blockDim.x + threadIdx.x]; }";

// A hundred values are alive across a barrier.
constexpr const char* kHungryBody = R"(k(volatile float* p) {
  float v[100];
  _Pragma("unroll") for (int i = 0; i < 100; ++i) v[i] = p[i];
  __syncthreads();
  _Pragma("unroll") for (int i = 0; i < 100; ++i) p[i] = v[99 - i];
})";

int attribute(CUfunction kernel, CUfunction_attribute which) {
  int value = 0;
  check(DRIVER(cuFuncGetAttribute)(&value, which, kernel));
  return value;
}

TEST_F(DriverApi, ErrorsHaveNames) {
  const char* name = nullptr;
  check(DRIVER(cuGetErrorName)(CUDA_ERROR_ILLEGAL_ADDRESS, &name));
  EXPECT_STREQ(name, "CUDA_ERROR_ILLEGAL_ADDRESS");
  check(DRIVER(cuGetErrorString)(CUDA_ERROR_OUT_OF_MEMORY, &name));
  EXPECT_STREQ(name, "out of memory");
}

TEST_F(DriverApi, EntryPointsAreFoundByBaseNameAndVersion) {
  const auto find = [](const char* name, int version) {
    void* address = nullptr;
    DRIVER(cuGetProcAddress)(name, &address, version, CU_GET_PROC_ADDRESS_DEFAULT, nullptr);
    return address;
  };
  const auto allocate = reinterpret_cast<decltype(&cuMemAlloc)>(find("cuMemAlloc", 3020));
  ASSERT_NE(allocate, nullptr);
  CUdeviceptr address = 0;
  check(allocate(&address, 8));
  check(DRIVER(cuMemFree)(address));
  EXPECT_EQ(find("cuNothing", 12000), nullptr);
  EXPECT_EQ(find("cuserid", 12000), nullptr);
}

TEST_F(DriverApi, TheCurrentContextBelongsToTheThread) {
  std::thread([&] {
    CUdeviceptr address = 0;
    CUcontext handle = nullptr;
    EXPECT_EQ(DRIVER(cuDevicePrimaryCtxRetain)(&handle, 0), CUDA_SUCCESS);
    EXPECT_EQ(handle, context());
    EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_EQ(DRIVER(cuCtxPushCurrent)(handle), CUDA_SUCCESS);
    EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_SUCCESS);
    EXPECT_EQ(DRIVER(cuMemFree)(address), CUDA_SUCCESS);
    EXPECT_EQ(DRIVER(cuCtxPopCurrent)(nullptr), CUDA_SUCCESS);
    EXPECT_EQ(DRIVER(cuCtxPopCurrent)(nullptr), CUDA_ERROR_INVALID_CONTEXT);
  }).join();
  CUcontext current = nullptr;
  check(DRIVER(cuCtxGetCurrent)(&current));
  EXPECT_EQ(current, context());
}

TEST_F(DriverApi, BadAllocationsFailWithoutHarm) {
  CUdeviceptr address = 0;
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, size_t{1} << 45), CUDA_ERROR_OUT_OF_MEMORY);
  check(DRIVER(cuMemAlloc)(&address, 3));
  EXPECT_EQ(address % 256, 0U);
  EXPECT_EQ(DRIVER(cuMemFree)(address + 1), CUDA_ERROR_INVALID_VALUE);
  check(DRIVER(cuMemFree)(address));
}

TEST_F(DriverApi, FillsAndCopies) {
  const Buffer<uint32_t> a(4);
  const Buffer<uint32_t> b(4, 0);
  check(DRIVER(cuMemsetD32)(a.address(), 0x01020304, 4));
  check(DRIVER(cuMemsetD16Async)(a.address() + 4, 0xABCD, 3, nullptr));
  check(DRIVER(cuMemsetD8)(a.address() + 15, 0xEE, 1));
  check(DRIVER(cuMemcpyDtoD)(b.address(), a.address() + 4, 12));
  EXPECT_EQ(b.read(), (std::vector<uint32_t>{0xABCDABCD, 0x0102ABCD, 0xEE020304, 0}));
  EXPECT_EQ(DRIVER(cuMemsetD32)(a.address() + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(DriverApi, HostMemoryIsRegisteredOnce) {
  std::vector<int> host(8192, 5);
  const Buffer<int> device(host.size());
  check(DRIVER(cuMemHostRegister)(&host[1], 4096, CU_MEMHOSTREGISTER_DEVICEMAP));
  EXPECT_EQ(DRIVER(cuMemHostRegister)(&host[100], 8192, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  EXPECT_EQ(DRIVER(cuMemcpyHtoD)(device.address(), &host[1], 20000), CUDA_ERROR_INVALID_VALUE);
  CUdeviceptr mapped = 0;
  check(DRIVER(cuMemHostGetDevicePointer)(&mapped, &host[1], 0));
  Program(kIncrement).run("k", {}, mapped);
  EXPECT_EQ(host[1], 6);
  check(DRIVER(cuMemHostUnregister)(&host[1]));
  EXPECT_EQ(DRIVER(cuMemHostUnregister)(&host[1]), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

TEST_F(DriverApi, EventsOrderStreams) {
  const Program program(kIncrement);
  const Buffer<int> value(1, 0);
  std::array<CUstream, 2> streams{};
  std::array<CUevent, 2> events{};
  for (CUstream& stream : streams) check(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
  for (CUevent& event : events) check(DRIVER(cuEventCreate)(&event, 0));
  for (int i = 0; i < 10; ++i) {
    check(DRIVER(cuStreamWaitEvent)(streams[i % 2], events[1 - i % 2], 0));
    check(program.launch("k", {.stream = streams[i % 2]}, value));
    check(DRIVER(cuEventRecord)(events[i % 2], streams[i % 2]));
  }
  for (CUstream stream : streams) check(DRIVER(cuStreamDestroy)(stream));
  while (DRIVER(cuEventQuery)(events[1]) == CUDA_ERROR_NOT_READY) std::this_thread::yield();
  EXPECT_EQ(value.read()[0], 10);
  float milliseconds = -1;
  check(DRIVER(cuEventElapsedTime)(&milliseconds, events[0], events[1]));
  EXPECT_GE(milliseconds, 0);
  for (CUevent event : events) check(DRIVER(cuEventDestroy)(event));
}

TEST_F(DriverApi, TheLegacyStreamIsOrderedWithBlockingStreams) {
  const Program program(kIncrement);
  const Buffer<int> value(1);
  CUstream stream = nullptr;
  check(DRIVER(cuStreamCreate)(&stream, 0));
  check(DRIVER(cuMemsetD32)(value.address(), 41, 1));
  check(program.launch("k", {.stream = stream}, value));
  EXPECT_EQ(value.read()[0], 42);
  check(DRIVER(cuStreamDestroy)(stream));
}

TEST_F(DriverApi, LaunchLimitsAreNotSticky) {
  const Program program("KERNEL k() {}");
  for (const Shape& shape :
       {threads(0), threads(1, 0), threads(1025), Shape{.block = {1, 1, 65}}, Shape{.block = {32, 32, 2}},
        Shape{.grid = {1, 65536, 1}}, threads(1, 1U << 31), Shape{.sharedBytes = (48 << 10) + 1}}) {
    EXPECT_EQ(program.launch("k", shape), CUDA_ERROR_INVALID_VALUE);
  }
  check(DRIVER(cuFuncSetAttribute)(program.kernel("k"), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60 << 10));
  program.run("k", {.block = {1024, 1, 1}, .sharedBytes = 60 << 10});
}

TEST_F(DriverApi, RegistersLimitTheBlock) {
  const Buffer<float> data(100, 0.0F);
  const Program hungry(std::string("KERNEL ") + kHungryBody);
  EXPECT_GE(attribute(hungry.kernel("k"), CU_FUNC_ATTRIBUTE_NUM_REGS), 100);
  const int limit = attribute(hungry.kernel("k"), CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  EXPECT_EQ(hungry.launch("k", threads(limit + 32), data), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  hungry.run("k", threads(limit), data);

  int grid = 0;
  int block = 0;
  int active = 0;
  check(DRIVER(cuOccupancyMaxPotentialBlockSize)(&grid, &block, hungry.kernel("k"), nullptr, 0, 0));
  EXPECT_EQ(block, limit);
  check(DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&active, hungry.kernel("k"), block, 0));
  EXPECT_EQ(active, 1);

  const Program bounded(std::string("KERNEL __launch_bounds__(1024) ") + kHungryBody);
  EXPECT_LE(attribute(bounded.kernel("k"), CU_FUNC_ATTRIBUTE_NUM_REGS), 64);
  bounded.run("k", threads(1024), data);
}

TEST_F(DriverApi, BadModulesAreRefusedWithALog) {
  std::array<char, 500> log{};
  const auto load = [&](const std::string& ptx) {
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array values{static_cast<void*>(log.data()), reinterpret_cast<void*>(log.size())};
    CUmodule module = nullptr;
    return DRIVER(cuModuleLoadDataEx)(&module, ptx.c_str(), options.size(), options.data(), values.data());
  };
  EXPECT_EQ(load(".version 99.0\n.target sm_75\n.address_size 64\n"), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  EXPECT_EQ(load(compileToPtx(R"(KERNEL k() { asm volatile("frobnicate.b32 1;"); })")), CUDA_ERROR_INVALID_PTX);
  EXPECT_NE(std::strstr(log.data(), "frobnicate"), nullptr) << log.data();

  CUfunction function = nullptr;
  EXPECT_EQ(DRIVER(cuModuleGetFunction)(&function, Program(kIncrement).module(), "other"), CUDA_ERROR_NOT_FOUND);
}

// Some drivers refuse the module, and others load it.
TEST_F(DriverApi, AKernelWithTooMuchStaticSharedMemoryDoesNotRun) {
  const Buffer<int> index(1, 0);
  const auto run = [&](const std::string& length) {
    Program("KERNEL k(int* p) { __shared__ volatile int big[" + length + "]; big[*p] = 1; }").run("k", {}, index);
  };
  EXPECT_ANY_THROW(run("100000"));
  EXPECT_NO_THROW(run("12288"));
}

}  // namespace
}  // namespace gpu
