// Buffers and copies, of host data that stays in place and of host data that moves.
#include <thread>

#include "backends/cuda/harness.h"
#include "backends/cuda/staging.h"

namespace tornado::cuda::test {
namespace {

using Ints = HostArray<int32_t>;

class Transfer : public testing::TestWithParam<Placement> {
 protected:
  static Ints array(std::vector<int32_t> values) { return Ints(std::move(values), GetParam()); }
  static Ints zeros(size_t length) { return array(std::vector<int32_t>(length)); }

  Session session_;
  runtime::Queue& queue_ = *session_.queue;
};

TEST_P(Transfer, RoundTripsOfEverySizeAroundTheStagingRing) {
  constexpr size_t kBlock = Staging::kBlockBytes / sizeof(int32_t);
  for (const size_t length :
       {size_t{0}, size_t{1}, kBlock - 1, kBlock, kBlock + 1, kBlock * Staging::kBlocks * 2 + 7}) {
    Ints in = array(counting<int32_t>(length, static_cast<int32_t>(length)));
    Ints out = zeros(length);
    const auto buffer = device().allocate(in.bytes());
    queue_.upload(*buffer, in, 0, in.bytes());
    queue_.download(*buffer, out, 0, out.bytes());
    EXPECT_FALSE(queue_.finish());
    EXPECT_TRUE(out.values == in.values) << length;
  }
}

TEST_P(Transfer, PartsTouchNothingElse) {
  runtime::Buffer* buffer = session_.upload(std::vector<int32_t>(6, -1));
  Ints in = array(counting<int32_t>(6, 10));
  Ints out = array(std::vector<int32_t>(6, 7));
  queue_.upload(*buffer, in, 8, 12);
  queue_.clear(*buffer, 12, 4);
  queue_.download(*buffer, out, 4, 16);
  queue_.finish();
  EXPECT_EQ(out.values, (std::vector{7, -1, 12, 0, 14, 7}));
}

TEST_P(Transfer, AnUploadSeesAnEarlierDownload) {
  runtime::Buffer* from = session_.upload(counting<int32_t>(100));
  runtime::Buffer* to = session_.zeros<int32_t>(100);
  Ints between = zeros(100);
  queue_.download(*from, between, 0, between.bytes());
  queue_.upload(*to, between, 0, between.bytes());
  EXPECT_EQ(session_.download<int32_t>(to), counting<int32_t>(100));
}

TEST_P(Transfer, TheLastOfManyDownloadsWins) {
  constexpr size_t kLength = Staging::kBlockBytes / 7;
  runtime::Buffer* early = session_.zeros<int32_t>(kLength);
  runtime::Buffer* last = session_.upload(counting<int32_t>(kLength));
  for (int earlier = 1; earlier < 12; ++earlier) {
    Ints out = zeros(kLength);
    for (int i = 0; i < earlier; ++i) queue_.download(*early, out, 0, out.bytes());
    queue_.download(*last, out, 0, out.bytes());
    queue_.finish();
    ASSERT_EQ(out.values[1], 1);
    ASSERT_EQ(out.values.back(), kLength - 1);
  }
}

TEST_P(Transfer, ARangeOutsideEitherSideIsRefused) {
  runtime::Buffer* buffer = session_.zeros<int32_t>(4);
  Ints longer = zeros(8);
  Ints shorter = zeros(2);
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"16 bytes"}, [&] { queue_.upload(*buffer, longer, 4, 16); }));
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"8 bytes"}, [&] { queue_.download(*buffer, shorter, 0, 16); }));
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"offset 17"}, [&] { queue_.clear(*buffer, 17, 0); }));
}

INSTANTIATE_TEST_SUITE_P(Cuda, Transfer, testing::Values(Placement::Stable, Placement::Movable),
                         [](const auto& test) { return test.param == Placement::Stable ? "Stable" : "Movable"; });

TEST(Buffer, TooLargeIsOutOfMemoryAndTheDeviceCarriesOn) {
  EXPECT_TRUE(fails(ErrorKind::OutOfMemory, {"MiB free"}, [] { device().allocate(device().info().memoryBytes * 2); }));
  Session session;
  EXPECT_EQ(session.download<int32_t>(session.upload(std::vector{5})), std::vector{5});
}

TEST(Queue, EachStepMayBeOnAThreadThatHasNeverSeenCuda) {
  const auto elsewhere = [](const std::function<void()>& step) { std::thread(step).join(); };
  std::unique_ptr<runtime::Buffer> buffer;
  std::unique_ptr<runtime::Queue> queue;
  Ints array(counting<int32_t>(3, 1), Placement::Movable);
  elsewhere([&] { buffer = device().allocate(12); });
  elsewhere([&] { queue = device().createQueue(); });
  elsewhere([&] { queue->upload(*buffer, array, 0, 12); });
  elsewhere([&] { queue->clear(*buffer, 4, 4); });
  elsewhere([&] { queue->download(*buffer, array, 0, 12); });
  elsewhere([&] { queue->finish(); });
  elsewhere([&] { queue.reset(); });
  elsewhere([&] { buffer.reset(); });
  EXPECT_EQ(array.values, (std::vector{1, 0, 3}));
}

TEST(Queue, OneThatIsDroppedUnfinishedDisturbsNoOther) {
  Session session;
  runtime::Buffer* buffer = session.upload(std::vector<int32_t>(64, 9));
  Ints array(std::vector<int32_t>(64), Placement::Movable);
  device().createQueue()->download(*buffer, array, 0, array.bytes());
  EXPECT_EQ(session.download<int32_t>(session.upload(counting<int32_t>(64))), counting<int32_t>(64));
}

}  // namespace
}  // namespace tornado::cuda::test
