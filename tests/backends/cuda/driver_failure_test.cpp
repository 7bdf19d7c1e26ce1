// What happens when the driver fails, and how often it is called.
#include <cstdlib>
#include <iostream>

#include "backends/cuda/driver.h"
#include "backends/cuda/harness.h"
#include "runtime/device_lost.h"

namespace tornado::cuda::test {
namespace {

constexpr const char* kPoke = R"(
location !line "demo.Poke" "poke" "Poke.java" 12
memory @out argument i32
kernel "poke" (%i: i32) buffers (@out) loops 0 {
  store @out %i, i32 1 at !line
  return
})";

// Gives the exit status of a process whose context is ruined on purpose.
int storeWhereNothingIsMapped() {
  // A GPU shares the process's addresses, which are laid out at random. Only the first page is sure to be free.
  constexpr uintptr_t kInFirstPage = 256;
  const auto nowhere = device().adopt({reinterpret_cast<std::byte*>(kInFirstPage), sizeof(int32_t)});
  const auto program = compile(kPoke);
  Session session;
  std::vector<std::string> parts = {"CUDA_ERROR_ILLEGAL_ADDRESS", "process restarts", "tornado.checks"};
  if (Driver::open(Options::current())->simulated()) parts.emplace_back("Poke.java:12");
  // Any call from the launch on may be the first to report it, and the wait is the last that can.
  const auto reported = fails(ErrorKind::Device, parts, [&] {
    session.launch(program, {.buffers = {nowhere.get()}, .scalars = {0}});
    session.queue->finish();
  });
  const auto repeated = fails(ErrorKind::Device, parts, [&] { session.queue->finish(); });
  const auto remembered = fails(ErrorKind::Device, {"process restarts"}, [] { device().allocate(4); });
  std::cerr << "reported: " << reported.message() << "\nrepeated: " << repeated.message()
            << "\nremembered: " << remembered.message() << '\n';
  return reported && repeated && remembered ? 0 : 1;
}

TEST(StickyError, IsExplainedEachTimeAndCleaningUpStillWorks) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a fresh process, as CUDA does not survive a fork
  EXPECT_EXIT(std::exit(storeWhereNothingIsMapped()), testing::ExitedWithCode(0), "");
}

class Simulated : public testing::Test {
 protected:
  void SetUp() override {
    const auto driver = Driver::open(Options::current());
    if (!driver->simulated()) GTEST_SKIP() << "only the simulator counts calls and fails on demand";
    const SharedLibrary library(driver->path);
    counter_ = library.require<uint64_t(const char*)>("tornadoSimCounter");
    failNext_ = library.require<void(const char*, CUresult)>("tornadoSimFailNext");
  }

  // Movable data in, a kernel, and movable data out.
  void run() {
    HostArray<int32_t> array({5, 6}, Placement::Movable);
    const auto buffer = device().allocate(8);
    Session session;
    session.queue->upload(*buffer, array, 0, 8);
    session.launch(compile(kPoke), {.buffers = {buffer.get()}, .scalars = {1}});
    session.queue->download(*buffer, array, 0, 8);
    session.queue->finish();
    EXPECT_EQ(array.values, (std::vector{5, 1}));
  }

  Session session_;
  uint64_t (*counter_)(const char*) = nullptr;
  void (*failNext_)(const char*, CUresult) = nullptr;
};

TEST_F(Simulated, AnyCallMayFailAndTheDeviceCarriesOn) {
  for (const char* function :
       {"cuCtxPushCurrent", "cuMemAlloc", "cuStreamCreate", "cuMemcpyHtoDAsync", "cuModuleLoadDataEx",
        "cuModuleGetFunction", "cuFuncGetAttribute", "cuLaunchKernel", "cuMemcpyDtoHAsync", "cuStreamSynchronize"}) {
    failNext_(function, CUDA_ERROR_INVALID_VALUE);
    // If the driver refuses the machine code that it made of our PTX, it is given the PTX.
    const bool hasAnotherWay = device().info().emitsPtx && function == std::string_view("cuModuleLoadDataEx");
    if (!hasAnotherWay) {
      EXPECT_TRUE(fails(ErrorKind::Device, {"Could not", "CUDA_ERROR_INVALID_VALUE"}, [&] { run(); })) << function;
    }
    run();
  }
  EXPECT_EQ(counter_("cuCtxPushCurrent"), counter_("cuCtxPopCurrent") + 1);
}

TEST_F(Simulated, EachErrorThatTheHeaderCallsFatalLosesTheContext) {
  const auto driver = Driver::open(Options::current());
  for (const int code : {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911}) {
    EXPECT_THROW(driver->check(static_cast<CUresult>(code), "go on"), runtime::DeviceLost) << code;
  }
  for (const int code : {1, 2, 701, 720, 900, 901}) EXPECT_FALSE(isSticky(static_cast<CUresult>(code))) << code;
}

TEST_F(Simulated, AWaitThatAnotherCaptureForbidsIsMadeOutsideIt) {
  failNext_("cuStreamSynchronize", CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  const uint64_t before = counter_("cuThreadExchangeStreamCaptureMode");
  session_.queue->finish();
  EXPECT_EQ(counter_("cuThreadExchangeStreamCaptureMode") - before, 2);
}

TEST_F(Simulated, PinnedMemoryIsReusedByLaterQueues) {
  run();
  const uint64_t pinned = counter_("cuMemHostAlloc");
  run();
  EXPECT_EQ(counter_("cuMemHostAlloc"), pinned);
}

TEST_F(Simulated, ALaunchIsOneCallInsideTheContext) {
  const auto program = compile(kPoke);
  const Session::Call call{.buffers = {session_.zeros<int32_t>(1)}, .scalars = {0}};
  const uint64_t before = counter_("driver_calls");
  session_.launch(program, call);
  EXPECT_EQ(counter_("driver_calls") - before, 3);
}

}  // namespace
}  // namespace tornado::cuda::test
