// Kernels with more arguments than the device has parameters for.
#include "codegen/parameters.h"

#include "backends/gpu/harness.h"

namespace tornado::gpu_test {
namespace {

class ManyArguments : public testing::Test {
 protected:
  // A few too many.
  const int count = device().info().isOpenCl() ? 140 : static_cast<int>(codegen::kMostCudaParameters) + 10;

  // For each k, array k gets the next array's first element plus scalar k. Then come scalars of the other types.
  std::shared_ptr<runtime::Program> program() const {
    std::string memories = "memory @out argument f64\nfault throw \"Stopped\" \"%d\" (I)\n";
    std::string scalars;
    std::string buffers;
    std::string body;
    for (int k = 0; k < count; ++k) {
      memories += fmt::format("memory @a{} argument i32\n", k);
      scalars += fmt::format("%s{}: i32, ", k);
      buffers += fmt::format("@a{}, ", k);
      if (k >= 4 && k < count - 20) {
        body += fmt::format("store @a{0} i32 1, %s{0}\n", k);
        continue;
      }
      body += fmt::format("%x{0}: i32 = load @a{1} i32 0\n%y{0}: i32 = add %x{0}, %s{0}\nstore @a{0} i32 1, %y{0}\n", k,
                          (k + 1) % count);
    }
    return compile(fmt::format(R"({}
kernel "many" ({}%go: bool, %f: f32, %d: f64, %j: i64) buffers ({}@out) loops 0 {{
  check %go, %s{}, i32 0
  {}
  %wide: f64 = convert %f
  %long: f64 = convert %j
  %sum: f64 = add %wide, %d
  %all: f64 = add %sum, %long
  store @out i32 0, %all
  return
}})",
                               memories, scalars, buffers, count - 1, body));
  }

  void setScalars(int first, bool go = true) {
    scalars = counting<ir::Bits>(count, first);
    scalars.insert(scalars.end(), {go ? 1 : 0, ir::bitsOf(0.5F), ir::bitsOf(0.25), ir::Bits{first} << 40});
  }

  void expectResults(int first) {
    for (int k = 0; k < count; ++k) {
      const int next = k >= 4 && k < count - 20 ? 0 : 1000 * ((k + 1) % count);
      ASSERT_EQ(session.download<int32_t>(buffers[k]), (std::vector{1000 * k, next + first + k})) << k;
    }
    EXPECT_EQ(session.download<double>(buffers.back())[0], first * 0x1p40 + 0.75);
  }

  Session session;
  std::vector<runtime::Buffer*> buffers;
  std::vector<ir::Bits> scalars;
};

TEST_F(ManyArguments, AllArriveInEachLaunchAndEachReplay) {
  const std::shared_ptr<runtime::Program> many = program();
  EXPECT_NE(many->source().find("spilled"), std::string::npos);
  for (int k = 0; k < count; ++k) buffers.push_back(session.upload<int32_t>({1000 * k, -1}));
  buffers.push_back(session.zeros<double>(1));
  const auto launch = [&] { return runtime::Launch{.program = many.get(), .buffers = buffers, .scalars = scalars}; };
  runtime::Queue& queue = *session.queue;

  // The first launch faults with its own scalars, though the second is queued before it runs.
  setScalars(5, false);
  queue.launch(launch());
  setScalars(7);
  queue.launch(launch());
  const std::optional<runtime::Fault> fault = queue.finish();
  EXPECT_EQ(fault.value_or(runtime::Fault{}).first, 5 + count - 1);
  expectResults(7);

  if (!queue.abilities().records) return;
  setScalars(8);
  queue.beginRecording();
  queue.launch(launch());
  std::unique_ptr<runtime::Recording> recording = queue.endRecording();
  for (int replay = 0; replay < 2; ++replay) {
    setScalars(9);
    queue.launch(launch());
    queue.replay(*recording);
    expectResults(8);
  }
  setScalars(10);
  ASSERT_TRUE(queue.amend(*recording, 0, launch()));
  queue.replay(*recording);
  recording.reset();
  expectResults(10);
}

}  // namespace
}  // namespace tornado::gpu_test
