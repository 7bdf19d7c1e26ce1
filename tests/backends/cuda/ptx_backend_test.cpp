// What the PTX backend does otherwise than the CUDA backend. All the other tests here run on both.
#include <random>

#include "backends/cuda/backend.h"
#include "backends/cuda/gpu.h"
#include "backends/cuda/harness.h"
#include "backends/cuda/jit_options.h"
#include "ir/text.h"
#include "runtime/cuda_code.h"
#include "support/shared_library.h"

namespace tornado::cuda::test {
namespace {

constexpr const char* kStore = R"(tornado-ir 1
memory @cell argument i32
kernel "store" (%value: i32) buffers (@cell) loops 0 {
  store @cell i32 0, %value
  return
}
entry "task" () { return })";

class WithoutNvrtc : public testing::TestWithParam<runtime::OpenBackend> {
 protected:
  void SetUp() override {
    device();  // which chooses the driver
    const std::string before = Options::current().cudaNvrtc;
    setOption("tornado.cuda.nvrtc", "none");
    device_ = std::move(GetParam()().front());
    setOption("tornado.cuda.nvrtc", before);
  }

  std::shared_ptr<runtime::Program> compileStore(const Words& flags = {}) const {
    ir::Module module = ir::parse(kStore);
    return device_->compile(module, {.compilerFlags = flags});
  }

  std::unique_ptr<runtime::Device> device_;
};

INSTANTIATE_TEST_SUITE_P(, WithoutNvrtc, testing::Values(openBackend, openPtxBackend));

TEST_P(WithoutNvrtc, KernelsBecomePtxAndRun) {
  EXPECT_TRUE(device_->info().emitsPtx);
  EXPECT_EQ(device_->info().platform, GetParam() == openBackend ? "NVIDIA CUDA" : "NVIDIA PTX");
  const auto program = compileStore();
  EXPECT_EQ(program->sourceExtension(), "ptx");

  const auto cell = device_->allocate(sizeof(int32_t));
  const auto queue = device_->createQueue();
  const std::array buffers{cell.get()};
  const std::array<ir::Bits, 1> scalars{42};
  HostArray<int32_t> result({0});
  queue->launch({.program = program.get(), .buffers = buffers, .scalars = scalars});
  queue->download(*cell, result, 0, result.bytes());
  queue->finish();
  EXPECT_EQ(result.values[0], 42);
}

TEST_P(WithoutNvrtc, OnlyCudaCAsksForIt) {
  EXPECT_TRUE(fails(ErrorKind::Unavailable, {"mine.cu is hand-written CUDA C, which needs NVRTC", "tornado.cuda.nvrtc"},
                    [&] { device_->loadCuda({.file = "mine.cu", .contents = "__global__ void k() {}"}); }));
  EXPECT_NE(device_->loadCuda({.file = "mine.ptx", .contents = compileStore()->source()}), nullptr);
}

TEST_P(WithoutNvrtc, APlansFlagsAreThoseOfItsBackend) {
  if (GetParam() == openBackend) {
    EXPECT_NO_THROW(compileStore({"--use_fast_math"}));
    return;
  }
  EXPECT_NO_THROW(compileStore({"CU_JIT_OPTIMIZATION_LEVEL", "3"}));
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"'--use_fast_math'", "CU_JIT_MAX_REGISTERS"},
                    [&] { compileStore({"--use_fast_math"}); }));
}

TEST_P(WithoutNvrtc, TheDriverCompilesAKernelOnceForEachSetOfFlags) {
  const Driver& driver = gpuOf(*device_).context->driver();
  if (!driver.simulated()) GTEST_SKIP() << "only the simulator counts calls";
  const SharedLibrary simulator(driver.path);
  const auto count = simulator.require<uint64_t(const char*)>("tornadoSimCounter");
  compileStore();
  const uint64_t links = count("cuLinkComplete");
  compileStore();
  EXPECT_EQ(count("cuLinkComplete"), links);

  // No cache of an earlier run has this number.
  setOption("tornado.ptx.compiler.flags", fmt::format("CU_JIT_LOG_VERBOSE {}", std::random_device()()));
  compileStore();
  setOption("tornado.ptx.compiler.flags", "");
  EXPECT_EQ(count("cuLinkComplete"), links + 1);
}

TEST(JitOptions, AreNamesWithNumbersAndTheLastCounts) {
  JitOptions options;
  addJitOptions(options, Words{"CU_JIT_MAX_REGISTERS", "64", "CU_JIT_CACHE_MODE", "1", "CU_JIT_MAX_REGISTERS", "32"});
  EXPECT_EQ(options, (JitOptions{{CU_JIT_MAX_REGISTERS, 32}, {CU_JIT_CACHE_MODE, 1}}));
  for (const Words& bad : {Words{"CU_JIT_TARGET"}, Words{"CU_JIT_TARGET", "9x"}, Words{"CU_JIT_TARGET", "-1"}}) {
    EXPECT_TRUE(
        fails(ErrorKind::InvalidArgument, {"CU_JIT_TARGET takes a number"}, [&] { addJitOptions(options, bad); }));
  }
}

TEST(PtxTarget, IsTheGpusUnlessAnOlderOneIsWished) {
  EXPECT_EQ(choosePtxTarget({75, {11, 0}}, "").name(), "compute_75");
  EXPECT_EQ(choosePtxTarget({140, {15, 0}}, "").name(), "compute_140");
  EXPECT_EQ(choosePtxTarget({90, {12, 0}}, "sm_80").name(), "compute_80");
  EXPECT_EQ(choosePtxTarget({90, {12, 0}}, "sm_90a").name(), "compute_90");
}

TEST(PtxTarget, WhatIsTooOldIsNamed) {
  const auto choosing = [](Machine machine, const char* wish) { return [=] { choosePtxTarget(machine, wish); }; };
  EXPECT_TRUE(fails(ErrorKind::Unavailable, {"sm_75 and later", "sm_70", "NVRTC 12"}, choosing({70, {12, 4}}, "")));
  EXPECT_TRUE(fails(ErrorKind::Unavailable, {"only CUDA 10.2", "11.0"}, choosing({75, {10, 2}}, "")));
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"tornado.cuda.arch is sm_70"}, choosing({90, {12, 4}}, "sm_70")));
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"sm_75 GPU cannot run"}, choosing({75, {12, 4}}, "sm_90")));
}

TEST(PtxTarget, EachDriverReadsThePtxOfItsRelease) {
  const std::map<Version, int> releases{{{11, 0}, 70}, {{11, 8}, 78}, {{12, 0}, 80}, {{12, 5}, 85},
                                        {{12, 6}, 85}, {{12, 8}, 87}, {{12, 9}, 88}, {{13, 0}, 90}};
  for (const auto& [driver, ptx] : releases) EXPECT_EQ(newestPtxOf(driver), ptx) << driver.text();
}

}  // namespace
}  // namespace tornado::cuda::test
