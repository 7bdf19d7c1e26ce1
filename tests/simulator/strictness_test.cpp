// Mistakes that a GPU may let pass and the simulator never does.
#include "simulator/fixtures.h"

namespace gpu {
namespace {

class Strictness : public SimulatorOnly {
 protected:
  // Runs the body in 2 blocks of 40 threads. `p` points to 80 ints.
  static CUresult outcomeOf(const std::string& body) {
    restart();
    bind();
    const Program program("KERNEL faulty(int* p, int zero) { const int t = threadIdx.x;\n" + body + "}", {"-lineinfo"});
    const Buffer<int> data(80, 0);
    check(program.launch("faulty", {{2, 1, 1}, {40, 1, 1}, 16}, data, 0));
    return DRIVER(cuCtxSynchronize)();
  }
};

TEST_F(Strictness, AFaultNamesKernelThreadAndSourceLine) {
  EXPECT_EQ(outcomeOf("#line 17 \"Größe.java\"\np[blockIdx.x * 41 + t] = 1;"), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_TRUE(lastErrorHas("out-of-bounds 4-byte store at offset 320 of a 320-byte allocation"));
  EXPECT_TRUE(lastErrorHas("in kernel faulty at Größe.java:17"));
  EXPECT_TRUE(lastErrorHas("block (1,0,0), thread (39,0,0)"));
}

TEST_F(Strictness, EverySpaceHasBounds) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"p[0] = p[t - 1];", "load at offset -4 of a 320-byte"},
      {"atomicAdd(p + 2000000000 + zero, 1);", "atomic at offset 8000000000 of"},
      {"*(int*)(long long)zero = 1;", "address 0x0"},
      {"__shared__ volatile int a[39], b[40]; b[t] = 1; a[t] = 2;", "offset 156 of the 156 shared bytes"},
      {"__shared__ volatile int a[40]; a[t - 1] = 2;", "offset -4 of the 160 shared bytes"},
      {"extern __shared__ int sized[]; sized[t] = 1;", "offset 16 of the 16 shared bytes of dynamic"},
      {"int own[8] = {}; own[zero] = 1; p[t] = own[t];", "offset 32 of the 32 local bytes"},
      {"static const int table[3] = {4, 5, 7}; p[t] = table[t];", "offset 12 of a 12-byte"},
  };
  for (const auto& [body, message] : cases) {
    EXPECT_EQ(outcomeOf(body), CUDA_ERROR_ILLEGAL_ADDRESS) << body;
    EXPECT_TRUE(lastErrorHas(message));
  }
}

TEST_F(Strictness, StaticSharedMemoryBeyond48KiBLoadsButIsNotLaunched) {
  const Program program("KERNEL k(int* p) { __shared__ volatile int big[20000]; big[*p] = 1; }");
  EXPECT_EQ(program.launch("k", {}, Buffer<int>(1, 0)), CUDA_ERROR_INVALID_VALUE);
  EXPECT_TRUE(lastErrorHas("80000 bytes of static shared memory"));
}

TEST_F(Strictness, OtherFaultsHaveTheirOwnCodes) {
  EXPECT_EQ(outcomeOf("*(int4*)(p + 6) = make_int4(t, t, t, t);"), CUDA_ERROR_MISALIGNED_ADDRESS);
  EXPECT_EQ(outcomeOf("if (t == 3) __trap();"), CUDA_ERROR_LAUNCH_FAILED);
  EXPECT_EQ(outcomeOf("assert(t != 5);"), CUDA_ERROR_ASSERT);
  EXPECT_TRUE(lastErrorHas("`t != 5` failed, in kernel faulty at test.cu:2"));
  EXPECT_EQ(outcomeOf("p[t] = __shfl_sync(0xFFFF, t, 0);"), CUDA_ERROR_ILLEGAL_INSTRUCTION);
  EXPECT_TRUE(lastErrorHas("lane 16 is not in the mask"));
}

TEST_F(Strictness, HangsBecomeErrors) {
  EXPECT_EQ(outcomeOf(R"(if (t < 32) asm volatile("bar.sync 0;"); else asm volatile("bar.sync  0;");)"),
            CUDA_ERROR_LAUNCH_FAILED);
  EXPECT_TRUE(lastErrorHas("divergent barrier"));
  EXPECT_EQ(outcomeOf("if (t % 2) p[t] = __shfl_sync(~0u, t, 1); __syncthreads(); p[t]++;"), CUDA_ERROR_LAUNCH_FAILED);
  EXPECT_TRUE(lastErrorHas("deadlock"));
}

TEST_F(Strictness, AFaultIsStickyEvenAcrossAReset) {
  ASSERT_EQ(outcomeOf("p[100] = 1;"), CUDA_ERROR_ILLEGAL_ADDRESS);
  CUdeviceptr address = 0;
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
  check(DRIVER(cuDevicePrimaryCtxReset)(0));
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_F(Strictness, WhatIsUndefinedIsPoison) {
  const Program program(R"(KERNEL k(unsigned* out, int zero) {
    __shared__ volatile unsigned shared[2];
    unsigned own[50];
    own[zero] = 1;
    out += 5 * blockIdx.x;
    out[0] = shared[0], out[1] = own[zero + 1], out[2] = __shfl_down_sync(~0u, zero, 1), out[3] = blockDim.x / zero;
    shared[0] = own[zero + 1] = 7;
  })");
  const Buffer<uint32_t> out(10);
  program.run("k", threads(1, 2), out, 0);
  EXPECT_EQ(out.read(), std::vector(10, kPoison));
}

TEST_F(Strictness, WorkRunsOnlyWhenItIsWaitedFor) {
  const Buffer<int> device(1, 1);
  std::array<CUstream, 2> streams{};
  for (CUstream& stream : streams) check(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
  int source = 2;
  int result = 0;
  check(DRIVER(cuMemcpyHtoDAsync)(device.address(), &source, 4, streams[0]));
  check(DRIVER(cuMemcpyDtoHAsync)(&result, device.address(), 4, streams[1]));
  EXPECT_EQ(result, 0);
  check(DRIVER(cuStreamSynchronize)(streams[1]));
  EXPECT_EQ(result, 1);
  source = 3;
  EXPECT_EQ(DRIVER(cuStreamQuery)(streams[0]), CUDA_ERROR_NOT_READY);
  EXPECT_EQ(DRIVER(cuStreamQuery)(streams[0]), CUDA_SUCCESS);
  EXPECT_EQ(device.read()[0], 3);

  // The plain copy has taken the value, but a non-blocking stream does not wait for it to land.
  source = 4;
  check(DRIVER(cuMemcpyHtoD)(device.address(), &source, 4));
  source = 5;
  check(DRIVER(cuMemcpyDtoHAsync)(&result, device.address(), 4, streams[1]));
  check(DRIVER(cuStreamSynchronize)(streams[1]));
  EXPECT_EQ(result, 3);
  EXPECT_EQ(device.read()[0], 4);
}

TEST_F(Strictness, FreeingMemoryDoesNotWaitForItsUsers) {
  check(Program("KERNEL k(int* p) { *p = 1; }").launch("k", {}, Buffer<int>(1)));
  EXPECT_EQ(DRIVER(cuCtxSynchronize)(), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_TRUE(lastErrorHas("that was freed"));
}

TEST_F(Strictness, CopiesStayInsideTheirAllocation) {
  const Buffer<int> device(2);
  std::array<int, 3> host{};
  EXPECT_EQ(DRIVER(cuMemcpyDtoH)(host.data(), device.address(), sizeof host), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(DRIVER(cuMemcpyHtoD)(device.address(), nullptr, 4), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(DRIVER(cuMemsetD8)(device.address() + 1, 0, 8), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Strictness, DeadHandlesAndReleasedContextsAreRefused) {
  CUstream stream = nullptr;
  check(DRIVER(cuStreamCreate)(&stream, 0));
  check(DRIVER(cuStreamDestroy)(stream));
  EXPECT_EQ(DRIVER(cuStreamSynchronize)(stream), CUDA_ERROR_INVALID_HANDLE);

  const Buffer<int> lost(1);
  check(DRIVER(cuDevicePrimaryCtxRelease)(0));
  EXPECT_EQ(DRIVER(cuCtxSynchronize)(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  bind();
  EXPECT_EQ(DRIVER(cuMemsetD8)(lost.address(), 0, 1), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Strictness, AHostFunctionMayNotCallTheDriver) {
  CUresult inside = CUDA_SUCCESS;
  const CUhostFn function = [](void* result) { *static_cast<CUresult*>(result) = DRIVER(cuCtxSynchronize)(); };
  check(DRIVER(cuLaunchHostFunc)(nullptr, function, &inside));
  check(DRIVER(cuCtxSynchronize)());
  EXPECT_EQ(inside, CUDA_ERROR_NOT_PERMITTED);
}

}  // namespace
}  // namespace gpu
