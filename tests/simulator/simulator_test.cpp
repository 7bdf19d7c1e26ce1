// Configuration, counters and module loading.
#include <cstdlib>

#include "simulator/fixtures.h"

namespace gpu {
namespace {

using Simulator = SimulatorOnly;

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

CUresult load(const std::string& image) {
  CUmodule module = nullptr;
  return DRIVER(cuModuleLoadData)(&module, image.c_str());
}

TEST_F(Simulator, NamesItselfAndItsArchitecture) {
  const ScopedVariable variable("TORNADO_SIMULATE", "sm_86");
  restart(nullptr);
  int count = 0;
  EXPECT_EQ(DRIVER(cuDeviceGetCount)(&count), CUDA_ERROR_NOT_INITIALIZED);
  bind();
  std::array<char, 64> name{};
  check(DRIVER(cuDeviceGetName)(name.data(), name.size(), 0));
  EXPECT_STREQ(name.data(), "CUDA simulator (NVIDIA sm_86)");
  EXPECT_EQ(architecture(), 86);
  const void* table = nullptr;
  EXPECT_EQ(DRIVER(cuGetExportTable)(&table, nullptr), CUDA_ERROR_NOT_SUPPORTED);
}

TEST_F(Simulator, RefusesBadSettings) {
  restart("sm_9");
  EXPECT_EQ(DRIVER(cuInit)(0), CUDA_ERROR_NO_DEVICE);
  EXPECT_TRUE(lastErrorHas("is 'sm_9', but must be one of sm_70, "));
  const ScopedVariable variable("TORNADO_SIMULATE_DEVICES", "2x");
  restart();
  EXPECT_EQ(DRIVER(cuInit)(0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_TRUE(lastErrorHas("TORNADO_SIMULATE_DEVICES is '2x'"));
}

TEST_F(Simulator, DevicesHaveTheirOwnMemory) {
  const ScopedVariable devices("TORNADO_SIMULATE_DEVICES", "2");
  const ScopedVariable memory("TORNADO_SIMULATE_MEMORY", "1");
  restart();
  bind();
  const Buffer<char> onFirst(1 << 20);
  CUdeviceptr address = 0;
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 1), CUDA_ERROR_OUT_OF_MEMORY);
  CUcontext second = nullptr;
  EXPECT_EQ(DRIVER(cuDevicePrimaryCtxRetain)(&second, 2), CUDA_ERROR_INVALID_DEVICE);
  check(DRIVER(cuDevicePrimaryCtxRetain)(&second, 1));
  check(DRIVER(cuCtxPushCurrent)(second));
  check(DRIVER(cuMemAlloc)(&address, 1));
  check(Program("KERNEL k(char* p) { *p = 1; }").launch("k", {}, onFirst));
  EXPECT_EQ(DRIVER(cuCtxSynchronize)(), CUDA_ERROR_ILLEGAL_ADDRESS);
  check(DRIVER(cuCtxPopCurrent)(nullptr));
  EXPECT_EQ(DRIVER(cuCtxSynchronize)(), CUDA_SUCCESS);
}

TEST_F(Simulator, LoadsOnlyPtxThatTheDeviceAndDriverKnow) {
  EXPECT_EQ(load(compileToCubin("KERNEL k() {}")), CUDA_ERROR_NO_BINARY_FOR_GPU);
  EXPECT_EQ(load("nonsense"), CUDA_ERROR_INVALID_IMAGE);
  const auto header = [](const std::string& version, const std::string& target) {
    return ".version " + version + "\n.target " + target + "\n.address_size 64\n";
  };
  EXPECT_EQ(load(header("9.0", "sm_90a")), CUDA_SUCCESS);
  EXPECT_EQ(load(header("9.0", "sm_100")), CUDA_ERROR_INVALID_PTX);
  const ScopedVariable variable("TORNADO_SIMULATE_DRIVER", "12080");
  EXPECT_EQ(load(header("8.7", "sm_75")), CUDA_SUCCESS);
  EXPECT_EQ(load(header("8.8", "sm_75")), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
}

TEST_F(Simulator, NamesWhatItCannotDecode) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"wgmma.fence.sync.aligned;", "PTX line 2: wgmma.fence.sync.aligned: the simulator does not know"},
      {"add.odd.s32 r, r, r;", "does not know .odd"},
      {"add.s32 r, r, s;", "unknown name 's'"},
      {"add.s64 r, r, r;", "r is not 64 bits wide"},
      {"add.s32 r, r;", "too few operands"},
      {"bra NOWHERE;", "unknown label NOWHERE"},
  };
  for (const auto& [code, message] : cases) {
    EXPECT_EQ(load(".version 8.0 .target sm_75 .address_size 64 .entry k() { .reg .b32 r;\n" + code + "}"),
              CUDA_ERROR_INVALID_PTX);
    EXPECT_TRUE(lastErrorHas(message));
  }
}

TEST_F(Simulator, TruncatedPtxIsAnErrorWhereverItEnds) {
  const std::string ptx = compileToPtx("KERNEL k(double* p) { *p = sin(*p); }", {"-lineinfo"});
  const size_t entry = ptx.find(".entry");
  for (size_t length = entry + 1; length < ptx.find("\n}", entry); ++length) {
    ASSERT_EQ(load(ptx.substr(0, length)), CUDA_ERROR_INVALID_PTX) << length;
  }
}

TEST_F(Simulator, CountsInstructionsAndCalls) {
  const Program program(R"(.version 8.0 .target sm_75 .address_size 64
    .entry k() { .reg .b32 t; .reg .pred p; mov.u32 t, %tid.x; setp.ge.u32 p, t, 4; @p bra END; add.u32 t, t, 1; END: ret; })");
  DRIVER(tornadoSimResetCounters)();
  program.run("k", threads(40));
  EXPECT_EQ(counter("warp_instructions"), 5U + 4);
  EXPECT_EQ(counter("thread_instructions"), 40U * 4 + 4);
  EXPECT_EQ(counter("cuLaunchKernel"), 1U);
  EXPECT_EQ(counter("cuMemAlloc"), 0U);
  EXPECT_EQ(counter("driver_calls"), 3U);
  EXPECT_EQ(counter("misspelt"), UINT64_MAX);
}

TEST_F(Simulator, CountsSectorsAndBankConflicts) {
  const Program program(R"(KERNEL global(int* p, int first, int stride) { p[first + threadIdx.x * stride] = 1; }
    template <typename T> __device__ void touch(int stride) { __shared__ volatile T s[1100]; s[threadIdx.x * stride] = 1; }
    KERNEL words(int stride) { touch<int>(stride); }
    KERNEL doubles(int stride) { touch<double>(stride); })");
  const Buffer<int> data(1024);
  const auto cost = [&](const char* name, const char* kernel, const auto&... arguments) {
    DRIVER(tornadoSimResetCounters)();
    program.run(kernel, threads(32), arguments...);
    return counter(name);
  };
  EXPECT_EQ(cost("global_sectors", "global", data, 0, 0), 1U);
  EXPECT_EQ(cost("global_sectors", "global", data, 0, 1), 4U);
  EXPECT_EQ(cost("global_sectors", "global", data, 1, 1), 5U);
  EXPECT_EQ(cost("global_sectors", "global", data, 63, -2), 8U);
  EXPECT_EQ(cost("global_sectors", "global", data, 0, 32), 32U);
  EXPECT_EQ(cost("bank_conflicts", "words", 0), 0U);
  EXPECT_EQ(cost("bank_conflicts", "words", 1), 0U);
  EXPECT_EQ(cost("bank_conflicts", "words", 2), 1U);
  EXPECT_EQ(cost("bank_conflicts", "words", 32), 31U);
  EXPECT_EQ(cost("bank_conflicts", "words", 33), 0U);
  EXPECT_EQ(cost("bank_conflicts", "doubles", 1), 0U);
  EXPECT_EQ(cost("bank_conflicts", "doubles", 2), 2U);
}

TEST_F(Simulator, FailsOnDemandOnce) {
  CUdeviceptr address = 0;
  DRIVER(tornadoSimFailNext)("cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_SUCCESS);
}

}  // namespace
}  // namespace gpu
