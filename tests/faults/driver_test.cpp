// Single failures of the driver, for what the user is told; and drivers, GPUs and NVRTCs of different ages.
#include <cstdlib>
#include <filesystem>

#include "faults/failing_driver.h"
#include "faults/simulated.h"

namespace tornado::test {
namespace {

struct Doubling {
  void run() {
    out.assign(2, 0);
    plan.execute();
    require(out == Ints{3, 5}, "the answer is wrong");
  }

  Ints in{1, 2};
  Ints out{0, 0};
  ExecutionPlan plan{TaskGraph("g").task("t", affine(), 2, in, out).transferToHost(ToHost::EveryExecution, out)};
};

TEST(Capture, OneThatFailsSaysSoOnceAndIsGivenUpInTheEnd) {
  for (const char* function : {"cuStreamBeginCapture", "cuStreamGetCaptureInfo", "cuGraphInstantiateWithFlags"}) {
    const std::string errors = inNewProcess([&] {
      Doubling doubling;
      doubling.plan.withCudaGraph();
      failAt(function, 1, UINT64_MAX, CUDA_ERROR_NOT_SUPPORTED);
      for (int i = 0; i < 6; ++i) doubling.run();
      require(counter("cuStreamBeginCapture") == 3, "it was not tried three times");
    });
    EXPECT_NO_THROW(requireMentions(errors, {"g.t", "could not be captured as a CUDA graph", "NOT_SUPPORTED"}))
        << errors;
    EXPECT_EQ(errors.find("warning"), errors.rfind("warning")) << errors;
  }
}

TEST(Capture, OneThatWasSpoiltIsMadeAgainNextTime) {
  inNewProcess([] {
    Doubling doubling;
    doubling.plan.withCudaGraph();
    failAt("cuLaunchKernel", 1, 1, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    for (int i = 0; i < 3; ++i) doubling.run();
    require(counter("cuGraphLaunch") == 2, "the later executions are not replayed");
  });
}

TEST(OutOfMemory, AnotherPlansIdleBuffersMakeRoom) {
  inNewProcess([] {
    setenv("TORNADO_SIMULATE_MEMORY", "3", 1);
    static const Kernel kernel("mark", [](const Array<int32_t>& values) { values[0] = 7; });
    Ints large(1 << 19);
    ExecutionPlan idle(TaskGraph("g").task("t", kernel, large).transferToHost(ToHost::EveryExecution, large));
    idle.withOption("tornado.reuse.device.buffers", "false").execute();
    require(counter("live_allocations") == 1, "the plan has no idle buffer");
    const DeviceArray<int32_t> array(large.size());
    requireMentions(requireError(TORNADO_OUT_OF_MEMORY, [&] { idle.execute(); }), {"2097152 bytes", "MiB free of 3"});
  });
}

// Drivers that allocate late tell of it when a command is enqueued, or only when it has failed.
TEST(OpenClOutOfMemory, ACommandThatFindsNoRoomFreesAnotherPlansIdleBuffers) {
  for (const std::string function : {"clEnqueueNDRangeKernel", "command"}) {
    inNewProcess([&] {
      Doubling idle;
      idle.plan.withOption("tornado.reuse.device.buffers", "false");
      idle.run();
      Doubling doubling;
      doubling.run();
      const uint64_t before = counter("live_buffers");
      failAt(function.c_str(), 1, 1, failingDriver().noMemory.code);
      if (function == "command") requireError(TORNADO_OUT_OF_MEMORY, [&] { doubling.run(); });
      doubling.run();
      require(counter("live_buffers") == before - 2, "the idle buffers are not freed");
      idle.run();
    });
  }
}

TEST(LostContext, WorkThatCannotBeWaitedForLosesOnlyItsOwnGpu) {
  inNewProcess([] {
    Doubling doubling;
    failAt("cuStreamSynchronize", 1, 2, CUDA_ERROR_UNKNOWN);
    for (int i = 0; i < 2; ++i) {
      requireMentions(requireError(TORNADO_DEVICE_ERROR, [&] { doubling.run(); }),
                      {"CUDA_ERROR_UNKNOWN", "lost until the process restarts"});
    }
    requireError(TORNADO_DEVICE_ERROR, requireAWorkingDevice);
    Doubling other;
    other.plan.withDevice(Device(1));
    other.run();
  });
}

TEST(StartUp, ADriverThatDoesNotStartIsNotPassedOverInSilence) {
  for (const CUresult result : {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, CUDA_ERROR_NO_DEVICE}) {
    const std::string errors = inNewProcess([&] {
      setOption("tornado.simulate", "");
      failAt("cuInit", 1, 1, result);
      for (const Device& device : Device::all()) require(device.info().backend != std::string("cuda"), "it started");
    });
    EXPECT_EQ(errors.find("did not start") != std::string::npos, result != CUDA_ERROR_NO_DEVICE) << errors;
  }
}

TEST(StartUp, AVariableMakesACallFail) {
  inNewProcess([] {
    setenv("TORNADO_SIMULATE_FAIL", "cuMemsetD8Async", 1);
    requireMentions(requireError(TORNADO_UNAVAILABLE, Device::all), {"TORNADO_SIMULATE_FAIL", "function:N:error"});
    setenv("TORNADO_SIMULATE_FAIL", "cuMemsetD8Async:2:999", 1);
    const auto makeArray = [] { const DeviceArray<int32_t> array(1); };
    makeArray();
    requireMentions(requireError(TORNADO_DEVICE_ERROR, makeArray), {"clear a buffer", "CUDA_ERROR_UNKNOWN"});
    makeArray();
  });
}

TEST(StartUp, ArchitecturesTakeAnyLetterCaseAndABadOneNamesItsOption) {
  inNewProcess([] {
    setOption("tornado.simulate", "Hopper");
    requireMentions(requireError(TORNADO_UNAVAILABLE, Device::all), {"tornado.simulate=Hopper", "sm_90"});
    setOption("tornado.simulate", "SM_89");
    setOption("tornado.backends", "CUDA");
    setOption("tornado.cuda.arch", "Ampere");
    requireMentions(requireError(TORNADO_INVALID_ARGUMENT, Device::all), {"tornado.cuda.arch is 'Ampere'"});
    setOption("tornado.cuda.arch", "Compute_80");
    requireMentions(Device().info().description, {"sm_89", "compute_80"});
  });
}

TEST(StartUp, ADriverOlderThanNvrtcGetsPtxOrElseAnExplanation) {
  inNewProcess([] {
    setenv("TORNADO_SIMULATE_DRIVER", "11020", 1);
    setOption("tornado.simulate", "sm_70");
    requireMentions(requireError(TORNADO_DEVICE_ERROR, Device::all),
                    {"No usable NVRTC", BUILT_NVRTC, "sm_75 and later"});
  });
  inNewProcess([] {
    setenv("TORNADO_SIMULATE_DRIVER", "11020", 1);
    setOption("tornado.simulate", "sm_80");
    requireMentions(Device().info().description, {"driver for CUDA 11.2, emitting PTX"});
    requireAWorkingDevice();
  });
}

class OldNvrtc : public testing::Test {
 protected:
  void SetUp() override {
    if (old_ == nullptr) GTEST_SKIP() << "TORNADO_TEST_NVRTC does not name NVRTC 11.8";
  }

  const char* old_ = std::getenv("TORNADO_TEST_NVRTC");
};

TEST_F(OldNvrtc, IsChosenOverOneThatIsNewerThanTheDriver) {
  inNewProcess([this] {
    setenv("TORNADO_SIMULATE_DRIVER", "11080", 1);
    setenv("CUDA_PATH", std::filesystem::path(BUILT_NVRTC).parent_path().c_str(), 1);
    setenv("CUDA_HOME", std::filesystem::path(old_).parent_path().c_str(), 1);
    unsetenv("TORNADO_CUDA_NVRTC");
    setOption("tornado.cuda.nvrtc", "");
    requireMentions(Device().info().description, {"driver for CUDA 11.8, NVRTC 11.8"});
    requireAWorkingDevice();
  });
}

TEST_F(OldNvrtc, GivesPtxToAGpuThatItDoesNotKnow) {
  inNewProcess([this] {
    setOption("tornado.simulate", "sm_120");
    setOption("tornado.cuda.nvrtc", old_);
    requireMentions(Device().info().description, {"sm_120", "NVRTC 11.8 compiling for compute_90"});
    requireAWorkingDevice();
  });
}

}  // namespace
}  // namespace tornado::test
