// Fusion where Java cannot reach: a compiler that fails, and arrays that live on the device.
#include "runtime/plan_fixture.h"

namespace tornado::runtime {
namespace {

struct DeviceArray final : Array {
  explicit DeviceArray(Device& device) : buffer(device.allocate(sizeof(int32_t))) {}

  size_t bytes() const override { return buffer->bytes(); }
  std::byte* stableAddress() override { return nullptr; }
  void read(size_t /*offset*/, std::span<std::byte> /*into*/) override { ADD_FAILURE(); }
  void write(size_t /*offset*/, std::span<const std::byte> /*from*/) override { ADD_FAILURE(); }
  Buffer* homeOn(const Device& /*device*/) override { return buffer.get(); }

  std::unique_ptr<Buffer> buffer;
};

class GraphFusion : public PlanTest {
 protected:
  // Executes y = t = x.
  void runChain(const std::shared_ptr<Array>& x, const std::shared_ptr<Array>& t) {
    const IntsPtr y = array({0});
    device().launches.clear();
    plan({graph({move(x, t), move(t, y)}, {out(y)})}, {{"tornado.compile.threads", "1"}}).execute(0);
  }

  // Of the only launch.
  size_t buffersPassed() {
    EXPECT_EQ(device().launches.size(), 1);
    return device().launches.at(0).buffers.size();
  }

 private:
  Task move(const std::shared_ptr<Array>& from, const std::shared_ptr<Array>& to) {
    return task(R"(memory @from argument i32
      memory @to argument i32
      entry "move" () {
        launch i32 1, i32 1, i32 1
        return
      }
      kernel "move" () buffers (@from, @to) loops 1 {
        parallel ^p i32 1 (%i: i32) {
          %v: i32 = load @from %i
          store @to %i, %v
          continue ^p
        }
        return
      })",
                {{from}, {to}});
  }
};

TEST_F(GraphFusion, OnlyTheFusedKernelIsCompiledAndItIsNotGivenTheIntermediate) {
  runChain(array({1}), array({0}));
  EXPECT_EQ(buffersPassed(), 2);
  EXPECT_EQ(device().traffic.compilations, 1);
}

TEST_F(GraphFusion, TheIntermediateIsStoredIfTheUserOwnsItsMemoryOrItsSources) {
  runChain(array({1}), std::make_shared<DeviceArray>(device()));
  EXPECT_EQ(buffersPassed(), 3);
  runChain(std::make_shared<DeviceArray>(device()), array({0}));
  EXPECT_EQ(buffersPassed(), 3);
}

TEST_F(GraphFusion, IfTheFusedKernelDoesNotCompileTheTasksRunOneByOne) {
  device().beforeCompiling = [&] { device().compilerFails = device().traffic.compilations == 0; };
  runChain(array({1}), array({0}));
  EXPECT_EQ(device().launches.size(), 2);
}

}  // namespace
}  // namespace tornado::runtime
