#include "runtime/backends.h"

#include <gtest/gtest.h>

#include "runtime/fake_device.h"

namespace tornado::runtime {
namespace {

std::vector<std::unique_ptr<Device>> works() {
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(std::make_unique<FakeDevice>());
  return devices;
}

std::vector<std::unique_ptr<Device>> isMissing() { fail(ErrorKind::Unavailable, "no driver in /nowhere"); }

constexpr BackendEntry kEntries[] = {{"cuda", works}, {"opencl", isMissing}, {"cpu", works}};

std::string opened(const Options& options, std::span<const BackendEntry> entries = kEntries) {
  try {
    const Backends backends(entries, options);
    std::string names;
    for (const Backend& backend : backends.all()) names += backend.name + " ";
    return names;
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Backends, ThoseThatWorkAreOpenedUnlessSomeAreNamed) {
  EXPECT_EQ(opened({}), "cuda cpu ");
  EXPECT_EQ(opened({.backends = {"CPU,cuda,cpu"}}), "cpu cuda ");
  EXPECT_EQ(opened({.backends = {"cpu"}, .simulate = "sm_90"}), "cuda ");
  EXPECT_EQ(opened({.backends = {"cpu,cuda"}, .simulate = "sm_90"}), "cuda cpu ");
}

TEST(Backends, AGpuIsListedOnceUnlessBothOfItsBackendsAreNamed) {
  constexpr BackendEntry kBoth[] = {{"cuda", works}, {"ptx", works}, {"cpu", works}};
  const std::string standard = prefersPtx({}) ? "ptx " : "cuda ";
  EXPECT_EQ(opened({}, kBoth), standard + "cpu ");
  EXPECT_EQ(opened({.backends = {"cpu"}, .simulate = "sm_90"}, kBoth), standard);
  EXPECT_EQ(opened({.ptxPriority = 1}, kBoth), "ptx cpu ");
  EXPECT_EQ(opened({.cudaPriority = 2, .ptxPriority = 1}, kBoth), "cuda cpu ");
  EXPECT_EQ(opened({.simulate = "sm_90", .ptxPriority = 1}, kBoth), "ptx ");
  EXPECT_EQ(opened({.backends = {"cuda"}, .ptxPriority = 1}, kBoth), "cuda ");
  EXPECT_EQ(opened({.backends = {"cpu,ptx,cuda"}, .simulate = "sm_90"}, kBoth), "ptx cuda cpu ");
}

TEST(Backends, TheSimulatorDoesNotHideAMisspeltName) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(opened({.backends = {"cdua,cpu"}, .simulate = "sm_90"}), "cuda ");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "names 'cdua'", testing::internal::GetCapturedStderr());
}

TEST(Backends, AHigherPriorityComesFirstUnlessTheOrderIsGiven) {
  EXPECT_EQ(opened({.cpuPriority = 1}), "cpu cuda ");
  EXPECT_EQ(opened({.cudaPriority = 2, .cpuPriority = 1}), "cuda cpu ");
  EXPECT_EQ(opened({.backends = {"cuda,cpu"}, .cpuPriority = 1}), "cuda cpu ");
}

TEST(Backends, ANamedBackendMustWork) {
  EXPECT_EQ(opened({.backends = {"cpu,opencl"}}),
            "The backend 'opencl' was asked for, but is not available: no driver in /nowhere");
  EXPECT_EQ(opened({.backends = {"metal"}}),
            "The backend 'metal' was asked for, but this build has only: cuda, opencl, cpu (see tornado.backends)");
}

TEST(Backends, BadIndicesAreRefused) {
  const Backends backends(kEntries, {});
  EXPECT_EQ(&backends.device({1, 0}), backends.all()[1].devices[0].get());
  for (const DeviceId id : {DeviceId{2, 0}, DeviceId{-1, 0}, DeviceId{0, 1}}) {
    EXPECT_THROW(backends.device(id), NoSuchDevice);
  }
}

int costlyStarts = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

template <DeviceKind kKind, bool kIsCostly = false>
std::vector<std::unique_ptr<Device>> has() {
  costlyStarts += kIsCostly ? 1 : 0;
  auto devices = works();
  const_cast<DeviceInfo&>(devices[0]->info()).kind = kKind;
  return devices;
}

TEST(Backends, ACostlyOneStartsOnlyWhenItIsWantedOrMayHaveTheOnlyGpu) {
  using enum DeviceKind;
  // The default backend, and how often the costly one was started to find that out.
  const auto preferred = [](OpenBackend cuda, OpenBackend opencl, bool (*mayHaveGpu)(), const Options& options = {}) {
    const BackendEntry entries[] = {{"cuda", cuda}, {"cpu", has<Cpu>}, {"opencl", opencl, mayHaveGpu}};
    costlyStarts = 0;
    const Backends backends(entries, options);
    const DeviceId id = defaultDevice(options, &backends);
    backends.device(id);
    const std::pair result{backends.find(id.backend)->name, costlyStarts};
    EXPECT_NE(backends.all().size(), 1);
    EXPECT_EQ(costlyStarts, 1);
    return result;
  };
  using Result = std::pair<std::string, int>;
  const auto yes = [] { return true; };
  EXPECT_EQ(preferred(has<Gpu>, has<Gpu, true>, yes), Result("cuda", 0));
  EXPECT_EQ(preferred(isMissing, has<Gpu, true>, yes), Result("opencl", 1));
  EXPECT_EQ(preferred(isMissing, has<Cpu, true>, yes), Result("cpu", 1));
  EXPECT_EQ(preferred(isMissing, has<Cpu, true>, [] { return false; }), Result("cpu", 0));
  EXPECT_EQ(preferred(isMissing, has<Gpu, true>, yes, {.backend = 0}), Result("cpu", 0));
  EXPECT_EQ(preferred(has<Gpu>, has<Cpu, true>, yes, {.openClPriority = 1}), Result("opencl", 1));
  const Options cudaFirst{.cudaPriority = 4, .openClPriority = 2};
  EXPECT_EQ(preferred(has<Gpu>, has<Gpu, true>, yes, cudaFirst), Result("cuda", 0));
  EXPECT_EQ(preferred(isMissing, has<Gpu, true>, yes, cudaFirst), Result("opencl", 1));
  EXPECT_EQ(preferred(isMissing, has<Cpu, true>, yes, cudaFirst), Result("cpu", 1));
}

TEST(Backends, TheMostSpecificSettingChoosesTheDevice) {
  const Settings settings{{"s0.t0.device", "1:2"}, {"s0.device", "3:4"}, {"bad.device", "1"}};
  const Options options{.backend = 5, .device = 6};
  EXPECT_EQ(chooseDevice(settings, options, "s0", "t0"), (DeviceId{1, 2}));
  EXPECT_EQ(chooseDevice(settings, options, "s0", "t1"), (DeviceId{3, 4}));
  EXPECT_EQ(chooseDevice(settings, options, "s1", "t0"), (DeviceId{5, 6}));
  EXPECT_EQ(chooseDevice(settings, {.unitTestDevice = "7:8"}, "s1", "t0"), (DeviceId{7, 8}));
  EXPECT_THROW(chooseDevice(settings, options, "bad", "t0"), Error);
}

}  // namespace
}  // namespace tornado::runtime
