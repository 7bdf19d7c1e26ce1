// What batches move, and what waits for what. Their results are tested from Java, against the JVM's.
#include <bitset>

#include "runtime/plan_fixture.h"

namespace tornado::runtime {
namespace {

struct Work {
  size_t number = 0;
  size_t bytes = 0;
  std::bitset<64> after;  // the work that is certain to have ended when this begins

  bool waitsFor(const Work& other) const { return after.test(other.number); }
};

struct Notes {
  std::vector<Work> uploads;
  std::vector<Work> launches;
  std::vector<Work> downloads;
};

Notes& notes() {
  static Notes instance;
  return instance;
}

class NotingQueue final : public Queue {
 public:
  Abilities abilities() const override { return {.lanes = lanes_.size()}; }
  void upload(Buffer& /*buffer*/, HostData& /*data*/, size_t /*offset*/, size_t bytes) override {
    add(notes().uploads, bytes);
  }
  void download(Buffer& /*buffer*/, HostData& /*data*/, size_t /*offset*/, size_t bytes) override {
    add(notes().downloads, bytes);
  }
  void clear(Buffer& /*buffer*/, size_t /*offset*/, size_t /*bytes*/) override {}
  LaunchShape launch(const Launch& /*launch*/) override {
    add(notes().launches, 0);
    return {};
  }
  std::optional<Fault> finish() override {
    lanes_.fill((uint64_t{1} << count_) - 1);
    return std::nullopt;
  }
  void useLane(size_t lane) override { lane_ = lane; }
  Event mark(bool /*timed*/) override {
    events_.push_back(lanes_[lane_]);
    return events_.size() - 1;
  }
  void waitFor(Event event) override { lanes_[lane_] |= events_[event]; }

 private:
  void add(std::vector<Work>& list, size_t bytes) {
    list.push_back({count_, bytes, lanes_[lane_]});
    lanes_[lane_].set(count_++);
  }

  std::array<std::bitset<64>, 3> lanes_;
  std::vector<std::bitset<64>> events_;
  size_t lane_ = 0;
  size_t count_ = 0;
};

class NotingDevice final : public Device {
 public:
  const DeviceInfo& info() const override { return fake_.info(); }
  std::unique_ptr<Buffer> allocate(size_t bytes) override { return fake_.allocate(bytes); }
  std::shared_ptr<Program> compile(ir::Module& module, const CompileOptions& options) override {
    return fake_.compile(module, options);
  }
  std::unique_ptr<Queue> createQueue() override { return std::make_unique<NotingQueue>(); }

  static std::vector<std::unique_ptr<Device>> open() {
    std::vector<std::unique_ptr<Device>> devices;
    devices.push_back(std::make_unique<NotingDevice>());
    return devices;
  }

 private:
  FakeDevice fake_;
};

class BatchedCopy : public PlanTest {
 protected:
  BatchedCopy() {
    notes() = {};
    const Task copying = task(R"(memory @from argument i32
      memory @to argument i32
      entry "copy" (%n: i32) {
        loop ^l marked i32 0 (%i: i32) {
          %done: bool = ge %i, %n
          if ^c %done {
            break ^l
          } else {
            break ^c
          }
          %v: i32 = load @from %i
          store @to %i, %v
          %next: i32 = add %i, i32 1
          continue ^l %next
        }
        return
      })",
                              {{array(Ints(35))}, {array(Ints(35))}}, [] { return std::vector<ir::Bits>{35}; });
    const Backends backends(std::array{BackendEntry{"noting", NotingDevice::open}}, Options());
    Plan plan(backends, {}, {graph({copying}, {})});
    plan.setBatch(0, 40);
    plan.execute(0);
    deviceBytes = plan.deviceBytes();
  }

  static std::vector<size_t> sizesOf(const std::vector<Work>& list) {
    std::vector<size_t> sizes(list.size());
    std::ranges::transform(list, sizes.begin(), &Work::bytes);
    return sizes;
  }

  size_t deviceBytes = 0;
};

TEST_F(BatchedCopy, MovesEachByteOnceThroughTwoSetsOfBuffers) {
  EXPECT_EQ(sizesOf(notes().uploads), (std::vector<size_t>{40, 40, 40, 20}));
  EXPECT_EQ(sizesOf(notes().downloads), sizesOf(notes().uploads));
  EXPECT_EQ(deviceBytes, 4 * 40);
}

TEST_F(BatchedCopy, CopiesItsNeighboursWhileABatchIsComputed) {
  const auto& [uploads, launches, downloads] = notes();
  ASSERT_EQ(launches.size(), 4);
  for (size_t i = 1; i < launches.size(); ++i) {
    EXPECT_TRUE(launches[i].waitsFor(uploads[i]) && downloads[i].waitsFor(launches[i])) << i;
    EXPECT_FALSE(uploads[i].waitsFor(launches[i - 1])) << i;
    EXPECT_FALSE(launches[i].waitsFor(downloads[i - 1])) << i;
  }
}

}  // namespace
}  // namespace tornado::runtime
