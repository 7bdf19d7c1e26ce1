#include <dlpack/dlpack.h>

#include <array>
#include <thread>

#include "api/support.h"

namespace tornado::test {
namespace {

TaskGraph roundTrip(const Argument& factor, const Ints& in, Ints& out) {
  TaskGraph graph("g");
  graph.transferToDevice(ToDevice::EveryExecution, in)
      .task("t", affine(), factor, in, out)
      .transferToHost(ToHost::EveryExecution, out);
  return graph;
}

TEST(Plan, TransfersHappenWhenTheGraphSays) {
  Ints once{1};
  Ints always{1};
  Ints first{0};
  Ints second{0};
  TaskGraph graph("g");
  graph.transferToDevice(ToDevice::FirstExecution, once)
      .transferToDevice(ToDevice::EveryExecution, always)
      .task("a", affine(), 1, once, first)
      .task("b", affine(), 1, always, second)
      .transferToHost(ToHost::EveryExecution, first)
      .transferToHost(ToHost::OnDemand, second);
  ExecutionPlan plan(graph);
  plan.execute();
  once[0] = always[0] = 7;
  plan.execute();
  EXPECT_EQ(first[0], 2);
  EXPECT_EQ(second[0], 0);
  plan.transferToHost(second);
  EXPECT_EQ(second[0], 8);
}

TEST(Plan, GraphsPassArraysOnTheDevice) {
  const Ints in{1, 2, 3, 4};
  Ints middle(4);
  Ints out(4);
  TaskGraph producer("producer");
  producer.task("t", affine(), 2, in, middle);
  TaskGraph consumer("consumer");
  consumer.consumeFromDevice(middle).task("t", affine(), 10, middle, out).transferToHost(ToHost::EveryExecution, out);
  ExecutionPlan plan(producer, consumer);
  plan.withDevice("consumer", Device::all().back()).prepare().execute(0);
  EXPECT_EQ(out, Ints(4));
  plan.execute(1).transferToHost(std::span(middle).subspan(1, 2));
  EXPECT_EQ(out, (Ints{31, 51, 71, 91}));
  EXPECT_EQ(middle, (Ints{0, 5, 7, 0}));
}

TEST(Plan, MapsPartOfOneArrayOntoAnother) {
  const Ints in{1, 2, 3, 4};
  Ints whole(4);
  Ints part(2);
  Ints out(2);
  TaskGraph producer("producer");
  producer.task("t", affine(), 2, in, whole);
  TaskGraph consumer("consumer");
  consumer.transferToDevice(ToDevice::OnDemand, part).task("t", affine(), 1, part, out);
  ExecutionPlan(producer, consumer).execute(0).mapOnDevice(part, 1, whole, 0, 2).execute(1).transferToHost(out);
  EXPECT_EQ(out, (Ints{8, 10}));
}

TEST(Plan, ReadsAReferenceAtEachExecutionEvenFromACudaGraph) {
  const Ints in{3};
  Ints out{0};
  int factor = 0;
  ExecutionPlan plan(roundTrip(std::ref(factor), in, out));
  plan.withCudaGraph().withConcurrentTasks();
  for (factor = 0; factor < 4; ++factor) {
    plan.execute();
    EXPECT_EQ(out[0], 3 * factor + 1);
  }
}

TEST(Plan, BatchesFitUnderAMemoryLimit) {
  const Ints in = countingFrom(0, 10000);
  Ints out(in.size());
  ExecutionPlan plan(roundTrip(2, in, out));
  plan.withMemoryLimit(30000);
  EXPECT_TRUE(fails(TORNADO_OUT_OF_MEMORY, {}, [&] { plan.execute(); }));
  plan.withBatch(4096).execute();
  for (size_t i = 0; i < in.size(); ++i) ASSERT_EQ(out[i], 2 * in[i] + 1);
  EXPECT_LE(plan.deviceBytes(), 30000U);
  EXPECT_EQ(plan.freeDeviceMemory().deviceBytes(), 0U);
}

TEST(Plan, GridsCanChange) {
  const Kernel count("count", [](const Array<int32_t>& total) { total.atomicAdd(0, 1 + 100 * localId(1)); });
  DeviceArray<int32_t> total(1);
  TaskGraph graph("g");
  graph.task("t", count, Grid{10}, total);
  ExecutionPlan plan(graph);
  plan.execute();
  EXPECT_EQ(total.read()[0], 10);
  plan.withGrid("g.t", Grid::ofBlocks({2, 1}, {4, 2})).execute();
  EXPECT_EQ(total.read()[0], 10 + 16 + 800);
}

TEST(Plan, Profiles) {
  const Ints in(1000);
  Ints out(1000);
  ExecutionPlan plan(roundTrip(2, in, out));
  EXPECT_TRUE(isRefused("profiler", [&] { plan.profile(); }));
  const Profile profile = plan.withProfiler().execute().profile();
  EXPECT_GT(profile.compile.count(), 0);
  EXPECT_GE(profile.total, profile.compile);
  EXPECT_NE(profile.json.find("g.t"), std::string::npos);
  if (Device().isGpu()) {
    EXPECT_EQ(profile.bytesToHost, 4000);
  }
}

TEST(Plan, ItsCompilerFlagsReachTheDevicesCompiler) {
  const Ints in{1};
  Ints out{0};
  ExecutionPlan plan(roundTrip(2, in, out));
  const std::string option = "tornado." + std::string(Device().info().backend) + ".compiler.flags";
  if (option == "tornado.cpu.compiler.flags") {
    EXPECT_TRUE(isRefused(option, [&] { plan.withOption(option, "-O1"); }));  // its LLVM takes none
    return;
  }
  plan.withOption(option, "--no-such-flag");
  try {
    plan.execute();
    FAIL();
  } catch (const Error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "no-such-flag", error.what());
  }
}

TEST(Plan, MisuseIsAnError) {
  const Ints in{1};
  Ints out{0};
  Ints stranger{0};
  TaskGraph graph = roundTrip(2, in, out);
  ExecutionPlan plan(graph);
  EXPECT_TRUE(isRefused("has a task t already", [&] { graph.task("t", affine(), 1, in, out); }));
  EXPECT_TRUE(isRefused("read-only", [&] { graph.transferToHost(ToHost::OnDemand, in); }));
  EXPECT_TRUE(isRefused("Only arrays", [&] { graph.transferToHost(ToHost::OnDemand, 3); }));
  EXPECT_TRUE(isRefused("no graph 1", [&] { plan.execute(1); }));
  EXPECT_TRUE(isRefused("no task 'g.u'", [&] { plan.withGrid("g.u", {1}); }));
  EXPECT_TRUE(isRefused("global size", [&] { plan.withGrid("g.t", {-5}); }));
  EXPECT_TRUE(isRefused("none of the plan's", [&] { plan.transferToHost(stranger); }));
  EXPECT_TRUE(isRefused("no option 'tornado.chekcs'", [&] { plan.withOption("tornado.chekcs", "false"); }));
  EXPECT_TRUE(isRefused("true or false", [&] { setOption("tornado.checks", "maybe"); }));
  EXPECT_TRUE(isRefused("no device 99", [] { Device(99); }));
  plan.execute();
  EXPECT_EQ(out[0], 3);
  const ExecutionPlan moved = std::move(plan);
  EXPECT_TRUE(isRefused("The plan is null", [&] { plan.execute(); }));  // NOLINT(bugprone-use-after-move)
}

TEST(DeviceArray, IsReadAndWrittenInParts) {
  DeviceArray<uint64_t> array(4);
  array.write(std::array<uint64_t, 2>{7, 8}, 1);
  EXPECT_EQ(array.read(), (std::vector<uint64_t>{0, 7, 8, 0}));
  std::array<uint64_t, 2> part{};
  array.read(part, 2);
  EXPECT_EQ(part[0], 8U);
  EXPECT_TRUE(isRefused("not within an array of 4", [&] { array.read(part, 3); }));
  EXPECT_EQ(DeviceArray<bool>(2).read(), std::vector<bool>(2));
  EXPECT_TRUE(fails(TORNADO_OUT_OF_MEMORY, {}, [] { DeviceArray<float>(size_t{1} << 55); }));
}

TEST(DeviceArray, IsUsedInPlaceEvenBetweenFusedTasks) {
  DeviceArray a(Ints{1, 2});
  DeviceArray<int32_t> b(2);
  DeviceArray<int32_t> c(2);
  TaskGraph graph("g");
  graph.task("first", affine(), 2, a, b).task("second", affine(), 3, b, c);
  ExecutionPlan plan(graph);
  plan.withProfiler().execute();
  a.write(Ints{10, 20});
  const Profile profile = plan.execute().profile();
  EXPECT_EQ(b.read(), (Ints{21, 41}));
  EXPECT_EQ(c.read(), (Ints{64, 124}));
  EXPECT_EQ(profile.bytesToDevice + profile.bytesToHost, 0);
  EXPECT_EQ(plan.deviceBytes(), 0U);
}

TEST(DeviceArray, IsCopiedForTasksOnOtherDevices) {
  DeviceArray x(Ints{1, 2});
  TaskGraph graph("g");
  for (const char* name : {"a", "b", "c", "d"}) graph.task(name, affine(), 2, x, x);
  ExecutionPlan plan(graph);
  plan.withDevice("g.b", Device::all().back()).withDevice("g.d", Device::all().back()).execute();
  EXPECT_EQ(x.read(), (Ints{31, 47}));
  plan.withConcurrentDevices().execute();
  EXPECT_EQ(x.read(), (Ints{511, 767}));
}

TEST(DeviceArray, WrapsPointersOfAnyAlignment) {
  DeviceArray whole(countingFrom(0, 4100));
  auto part = DeviceArray<int32_t>::wrap(whole.pointer() + 1, 4096);
  affine()(2, part, part);
  const Ints after = whole.read();
  for (int i = 0; i < 4100; ++i) ASSERT_EQ(after[i], i >= 1 && i <= 4096 ? 2 * i + 1 : i);
}

TEST(DeviceArray, RunsInBatchesAndReduces) {
  const Kernel sum("sum", [](const Array<int32_t>& x, const Reduce<int32_t>& total) {
    parallelFor(x.length(), [&](const Int& i) { total[0] += x[i]; });
  });
  DeviceArray x(countingFrom(0, 3000));
  DeviceArray total(Ints{5});
  TaskGraph first("first");
  first.task("t", affine(), 2, x, x);
  TaskGraph second("second");
  second.task("t", sum, x, total);
  ExecutionPlan(first, second).withBatch(4096, 0).execute(0).execute(1).execute(1);
  EXPECT_EQ(total.read()[0], 5 + 3000 * 3000);
}

TEST(DeviceArray, ServesManyThreads) {
  const DeviceArray in(Ints{5});
  std::array<Ints, 4> outs;
  {
    std::vector<std::jthread> threads;
    threads.reserve(outs.size());
    for (int i = 0; i < 4; ++i) threads.emplace_back([&, i] { affine()(i, in, outs[i] = in.read()); });
  }
  for (int i = 0; i < 4; ++i) EXPECT_EQ(outs[i], Ints{5 * i + 1});
}

class DLPack : public testing::Test {
 protected:
  void SetUp() override {
    if (Device().info().backend != std::string("opencl")) return;
    ASSERT_THROW(DeviceArray(Floats{1}).toDLPack(), Error);
    GTEST_SKIP() << "OpenCL's buffers have no addresses";
  }
};

TEST_F(DLPack, AnExportOutlivesItsArray) {
  DLManagedTensorVersioned* tensor = DeviceArray(Floats{1, 2, 3}).toDLPack();
  const DLTensor view = tensor->dl_tensor;
  EXPECT_EQ(view.device.device_type, Device().isGpu() ? kDLCUDA : kDLCPU);
  EXPECT_TRUE(view.dtype.code == kDLFloat && view.dtype.bits == 32 && view.ndim == 1 && view.shape[0] == 3);
  const auto again = DeviceArray<float>::fromDLPack(DeviceArray<float>::fromDLPack(tensor).toLegacyDLPack());
  EXPECT_EQ(again.pointer(), view.data);
  EXPECT_EQ(again.read(), (Floats{1, 2, 3}));
}

TEST_F(DLPack, AnImportIsCheckedAndDeletedOnce) {
  const DeviceArray memory(countingFrom(0, 10));
  std::array<int64_t, 2> shape{2, 3};
  std::array<int64_t, 2> strides{3, 1};
  int deletions = 0;
  DLManagedTensorVersioned tensor{
      .version = {1, 0},
      .manager_ctx = &deletions,
      .deleter = [](DLManagedTensorVersioned* self) { ++*static_cast<int*>(self->manager_ctx); },
      .flags = DLPACK_FLAG_BITMASK_READ_ONLY,
      .dl_tensor = {memory.pointer(),
                    {Device().isGpu() ? kDLCUDA : kDLCPU, 0},
                    2,
                    {kDLInt, 32, 1},
                    shape.data(),
                    strides.data(),
                    16}};
  {
    auto array = DeviceArray<int32_t>::fromDLPack(&tensor);
    EXPECT_EQ(array.read(), countingFrom(4, 6));
    EXPECT_TRUE(isRefused("read-only", [&] { affine()(1, array, array); }));
    DLManagedTensorVersioned* out = array.toDLPack();
    EXPECT_TRUE(out->dl_tensor.ndim == 2 && out->dl_tensor.strides[0] == 3 && out->flags == tensor.flags);
    out->deleter(out);
    EXPECT_EQ(deletions, 0);
  }
  EXPECT_TRUE(isRefused("type", [&] { DeviceArray<float>::fromDLPack(&tensor); }));
  strides = {1, 2};
  EXPECT_TRUE(isRefused("not contiguous", [&] { DeviceArray<int32_t>::fromDLPack(&tensor); }));
  EXPECT_EQ(deletions, 3);
}

}  // namespace
}  // namespace tornado::test
