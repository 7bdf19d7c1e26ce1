// Which commands wait for which, and the pool, on a queue that only takes notes.
#include "runtime/lanes.h"

#include <gtest/gtest.h>

#include <bitset>
#include <deque>
#include <random>

#include "runtime/buffer_pool.h"
#include "runtime/fake_device.h"

namespace tornado::runtime {
namespace {

// Works out which commands are certain to have ended when each begins. A command's size or kernel is its number.
class OrderingQueue final : public Queue {
 public:
  using Set = std::bitset<64>;

  Abilities abilities() const override { return {.lanes = lanes.size()}; }
  void upload(Buffer& /*buffer*/, HostData& /*data*/, size_t /*offset*/, size_t bytes) override { add(bytes); }
  void download(Buffer& /*buffer*/, HostData& /*data*/, size_t /*offset*/, size_t bytes) override { add(bytes); }
  void clear(Buffer& /*buffer*/, size_t /*offset*/, size_t bytes) override { add(bytes); }
  LaunchShape launch(const Launch& launch) override {
    add(launch.kernel);
    return {};
  }
  std::optional<Fault> finish() override { return std::nullopt; }
  void useLane(size_t chosen) override { lane = chosen; }
  Event mark(bool /*timed*/) override {
    events.push_back(lanes[lane]);
    return events.size() - 1;
  }
  void waitFor(Event event) override { lanes[lane] |= events[event]; }

  void add(size_t number) {
    before[number] = lanes[lane];
    lanes[lane].set(number);
  }

  std::array<Set, 6> lanes;
  size_t lane = 0;
  std::vector<Set> events;
  std::array<Set, 64> before;
};

class LanesTest : public testing::Test {
 protected:
  using Kind = Command::Kind;

  LanesTest() {
    for (auto& buffer : buffers_) buffer = device_.allocate(4);
  }

  size_t add(Kind kind, const std::vector<size_t>& reads, const std::vector<size_t>& writes) {
    const size_t number = commands_.size();
    Command& command = storage_.emplace_back(
        Command{.kind = kind, .readOnly = (uint64_t{1} << reads.size()) - 1, .bytes = number, .kernel = number});
    for (const size_t index : reads) command.buffers.push_back(buffers_[index].get());
    for (const size_t index : writes) command.buffers.push_back(buffers_[index].get());
    commands_.push_back(&command);
    return number;
  }

  void run() {
    queue_ = {};
    Timeline timeline(queue_, {}, nullptr);
    Lanes(queue_, timeline).run(commands_);
  }

  bool waits(size_t later, size_t earlier) const { return queue_.before[later][earlier]; }
  bool mayOverlap(size_t one, size_t other) const { return !waits(one, other) && !waits(other, one); }

  FakeDevice device_;
  std::array<std::unique_ptr<Buffer>, 10> buffers_;
  std::deque<Command> storage_;
  std::vector<Command*> commands_;
  OrderingQueue queue_;
};

TEST_F(LanesTest, EveryConflictIsOrderedAndTheFirstLaneWaitsForAll) {
  for (unsigned seed = 1; seed <= 100; ++seed) {
    std::minstd_rand random(seed);
    const auto any = [&] { return random() % buffers_.size(); };
    commands_.clear();
    while (commands_.size() < 60) {
      switch (random() % 5) {
        case 0: add(Kind::Upload, {}, {any()}); break;
        case 1: add(Kind::Download, {any()}, {}); break;
        default: add(Kind::Launch, {any(), any()}, {any()});
      }
    }
    run();
    for (size_t later = 0; later < commands_.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        ASSERT_TRUE(waits(later, earlier) || !commands_[later]->conflictsWith(*commands_[earlier])) << seed;
      }
    }
    ASSERT_EQ(queue_.lane, 0);
    ASSERT_EQ(queue_.lanes[0].count(), commands_.size());
  }
}

TEST_F(LanesTest, TheReadersOfOneResultRunSideBySide) {
  const size_t producer = add(Kind::Launch, {}, {0});
  const std::array readers{add(Kind::Launch, {0}, {1}), add(Kind::Launch, {0}, {2}), add(Kind::Launch, {0}, {3})};
  run();
  for (size_t i = 0; i < readers.size(); ++i) {
    EXPECT_TRUE(waits(readers[i], producer));
    EXPECT_TRUE(mayOverlap(readers[i], readers[(i + 1) % readers.size()]));
  }
}

TEST_F(LanesTest, AChainNeedsNoEvents) {
  for (size_t i = 0; i < 5; ++i) add(Kind::Launch, {i}, {i + 1});
  run();
  EXPECT_TRUE(queue_.events.empty());
}

TEST_F(LanesTest, ABatchsKernelRunsBesideTheNextUploadAndTheLastDownload) {
  std::vector<size_t> uploads;
  std::vector<size_t> kernels;
  std::vector<size_t> downloads;
  for (size_t batch = 0; batch < 6; ++batch) {
    const size_t in = batch % 2;
    const size_t out = 2 + batch % 2;
    uploads.push_back(add(Kind::Upload, {}, {in}));
    kernels.push_back(add(Kind::Launch, {in}, {out}));
    downloads.push_back(add(Kind::Download, {out}, {}));
  }
  run();
  for (size_t batch = 1; batch < 5; ++batch) {
    EXPECT_TRUE(mayOverlap(kernels[batch], uploads[batch + 1])) << batch;
    EXPECT_TRUE(mayOverlap(kernels[batch], downloads[batch - 1])) << batch;
  }
}

TEST(BufferPool, KeepsSizesThatComeAgainAndDropsThoseThatDoNot) {
  FakeDevice device;
  BufferPool pool(device);
  for (int round = 0; round < 10; ++round) {
    for (const size_t bytes : {1000, 900, 800}) EXPECT_EQ(pool.borrow(bytes)->bytes(), bytes);
  }
  EXPECT_EQ(device.traffic.allocations, 3);
  for (size_t bytes = 700; bytes < 710; ++bytes) pool.borrow(bytes);
  pool.borrow(1000);
  EXPECT_EQ(device.traffic.allocations, 14);
}

}  // namespace
}  // namespace tornado::runtime
