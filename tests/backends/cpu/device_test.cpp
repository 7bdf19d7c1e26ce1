// Buffers, the queue, the pool, and programs.
#include <atomic>
#include <cstring>
#include <thread>

#include "backends/cpu/harness.h"
#include "backends/cpu/program.h"
#include "backends/cpu/thread_pool.h"
#include "support/error.h"

namespace tornado::cpu::testing {
namespace {

const std::string kIncrement = R"(
memory @a argument i32
kernel "k" (%n: i32, %length: i32) buffers (@a) loops 1 {
  parallel ^p %n (%i: i32) {
    %inBounds: bool = ult %i, %length
    check %inBounds, %i, %length
    %x: i32 = load @a %i
    %more: i32 = add %x, i32 1
    store @a %i, %more
    continue ^p
  }
  return
})";

class VectorData final : public runtime::HostData {
 public:
  VectorData(std::vector<int>& elements, bool stable) : bytes_(elements), stable_(stable) {}
  size_t bytes() const override { return bytes_.size(); }
  std::byte* stableAddress() override { return stable_ ? bytes_.data() : nullptr; }
  void read(size_t offset, std::span<std::byte> into) override {
    std::memcpy(into.data(), &bytes_[offset], into.size());
  }
  void write(size_t offset, std::span<const std::byte> from) override {
    std::memcpy(&bytes_[offset], from.data(), from.size());
  }

 private:
  Array bytes_;
  bool stable_;
};

TEST(Queue, CopiesAndClearsParts) {
  constexpr int kCount = 700'000;
  for (const bool stable : {false, true}) {
    std::vector<int> from = countFrom(0, kCount);
    std::vector<int> to(kCount, -1);
    VectorData source(from, stable);
    VectorData destination(to, stable);
    const auto buffer = device().allocate(source.bytes());
    const auto queue = device().createQueue();
    queue->upload(*buffer, source, 4, source.bytes() - 4);
    queue->clear(*buffer, 12, 8);
    queue->download(*buffer, destination, 8, source.bytes() - 12);
    EXPECT_FALSE(queue->finish());
    from[0] = from[1] = from.back() = -1;
    from[3] = from[4] = 0;
    EXPECT_EQ(to, from);
  }
  EXPECT_EQ(device().allocate(0)->bytes(), 0);
}

TEST(Queue, ReportsTheFirstLaunchThatFaultedAndThenForgetsIt) {
  const Compiled compiled(parseKernels(kIncrement));
  std::vector<int> data(10);
  const auto buffer = device().alias(Array(data));
  const auto queue = device().createQueue();
  const auto launch = [&](int length) {
    queue->launch(
        {&compiled.program(), 0, {10, 1, 1}, nullptr, std::array{buffer.get()}, std::array<ir::Bits, 2>{10, length}});
  };
  for (const int length : {10, 7, 2}) launch(length);
  const auto fault = queue->finish();
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->launch, fault->first), std::tuple(1, 7));
  launch(10);
  EXPECT_FALSE(queue->finish());
}

TEST(Device, WorksOnMisalignedHostMemory) {
  std::vector<std::byte> bytes(1 + 4 * 50);
  Compiled(parseKernels(kIncrement))
      .run({.extent = {50, 1, 1}, .buffers = {std::span(bytes).subspan(1)}, .scalars = {50, 50}});
  for (size_t i = 0; i < bytes.size(); ++i) ASSERT_EQ(static_cast<int>(bytes[i]), i % 4 == 1 ? 1 : 0);
}

TEST(Device, ServesManyThreadsAtOnce) {
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([] {
      constexpr int kCount = 200'000;
      const Compiled compiled(parseKernels(kIncrement));
      std::vector<int> data(kCount);
      for (int i = 0; i < 50; ++i)
        compiled.run({.extent = {kCount, 1, 1}, .buffers = {data}, .scalars = {kCount, kCount}});
      EXPECT_EQ(data, std::vector<int>(kCount, 50));
    });
  }
}

TEST(ThreadPool, RunsTasksSideBySide) {
  ThreadPool pool(4);
  std::atomic<int> arrived = 0;
  pool.run(4, [&](size_t) {
    for (++arrived; arrived < 4;) std::this_thread::yield();
  });
  EXPECT_EQ(arrived, 4);
}

TEST(ThreadPool, PassesOnAnErrorAndStaysUsable) {
  ThreadPool pool(3);
  EXPECT_THROW(pool.run(100,
                        [](size_t index) {
                          if (index == 60) fail(ErrorKind::OutOfMemory, "full");
                        }),
               Error);
  std::atomic<size_t> sum = 0;
  pool.run(100, [&](size_t index) { sum += index; });
  EXPECT_EQ(sum, 4950);
}

TEST(Program, EqualKernelsShareTheirCodeForAsLongAsEitherLives) {
  const auto codeOf = [](const Compiled& compiled) {
    return static_cast<const Program&>(compiled.program()).kernel(0).function;
  };
  std::optional<Compiled> first(std::in_place, parseKernels(kIncrement));
  const Compiled second(parseKernels(kIncrement));
  EXPECT_EQ(codeOf(*first), codeOf(second));
  EXPECT_NE(codeOf(Compiled(parseKernels(kIncrement), kTargets[1])), codeOf(second));
  first.reset();
  std::vector<int> values{1};
  second.run({.buffers = {values}, .scalars = {1, 1}});
  EXPECT_EQ(values[0], 2);
}

}  // namespace
}  // namespace tornado::cpu::testing
