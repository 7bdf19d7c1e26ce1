#include "backends/cuda/launch_shape.h"

#include "backends/cuda/harness.h"

namespace tornado::cuda::test {
namespace {

using runtime::Extent;
using runtime::Grid;

constexpr Limits kLimits{.multiprocessors = 100};

runtime::LaunchShape loops(int dimensions, const Extent& extent, const Grid* grid = nullptr, int preferred = 256) {
  return chooseShape({"k", ir::Mapping::Loops, dimensions, 0, preferred}, extent, grid, kLimits);
}

runtime::LaunchShape userGrid(const Grid& grid) {
  return chooseShape({"k", ir::Mapping::UserGrid}, {1, 1, 1}, &grid, kLimits);
}

TEST(LaunchShape, LargeLoopsGetThePreferredBlockWithAWarpAlongX) {
  EXPECT_EQ(loops(1, {1000000, 1, 1}).groupSize, (Extent{256, 1, 1}));
  EXPECT_EQ(loops(1, {1000000, 1, 1}).groups, (Extent{3907, 1, 1}));
  EXPECT_EQ(loops(1, {1000000, 1, 1}, nullptr, 96).groupSize, (Extent{96, 1, 1}));
  EXPECT_EQ(loops(2, {1920, 1080, 1}).groupSize, (Extent{32, 8, 1}));
}

TEST(LaunchShape, ShortAxesLeaveTheirThreadsToTheOthers) {
  EXPECT_EQ(loops(2, {1000000, 2, 1}).groupSize, (Extent{128, 2, 1}));
  EXPECT_EQ(loops(2, {3, 1000000, 1}).groupSize, (Extent{3, 85, 1}));
  EXPECT_EQ(loops(3, {1, 1, 1000000}).groupSize, (Extent{1, 1, 64}));
}

TEST(LaunchShape, SmallLoopsSpreadOverTheMultiprocessors) {
  EXPECT_EQ(loops(1, {6400, 1, 1}).groups, (Extent{100, 1, 1}));
  EXPECT_EQ(loops(0, {1, 1, 1}).groupSize, (Extent{1, 1, 1}));
}

TEST(LaunchShape, EveryLoopShapeIsOneTheDeviceAndTheKernelAccept) {
  const std::vector<int64_t> sizes = {1, 2, 31, 33, 1000, 70000, 20000000, INT32_MAX};
  for (const int64_t x : sizes) {
    for (const int64_t y : sizes) {
      for (const int64_t z : sizes) {
        const auto [groups, size] = loops(3, {x, y, z}, nullptr, 224);
        ASSERT_EQ(objectionToBlock(size, kLimits), std::nullopt);
        ASSERT_LE(volume(size), 224);
        for (int axis = 0; axis < 3; ++axis) {
          ASSERT_GE(groups[axis], 1);
          ASSERT_LE(groups[axis], kLimits.gridSize[axis]);
          ASSERT_LE(groups[axis] * size[axis], int64_t{1} << 31);
        }
      }
    }
  }
}

TEST(LaunchShape, LoopsFollowTheUsersGridWhereTheyCan) {
  const Grid square{{64, 64, 1}, Extent{16, 4, 1}};
  EXPECT_EQ(loops(2, {999, 999, 1}, &square).groups, (Extent{4, 16, 1}));
  EXPECT_EQ(loops(1, {999, 1, 1}, &square).groupSize, (Extent{16, 1, 1}));
  EXPECT_EQ(loops(1, {999, 1, 1}, &square).groups, (Extent{4, 1, 1}));
  const Grid line = groupsOf(32, 64);
  EXPECT_EQ(loops(2, {999, 50, 1}, &line).groups, (Extent{2, 50, 1}));
  const Grid oversized = groupsOf(2048, 1 << 20);
  EXPECT_EQ(loops(1, {1 << 20, 1, 1}, &oversized).groupSize, (Extent{256, 1, 1}));
}

TEST(LaunchShape, AUserGridRunsWholeGroupsOrIsRefused) {
  EXPECT_EQ(userGrid({{100, 9, 1}, Extent{32, 4, 1}}).groups, (Extent{4, 3, 1}));
  EXPECT_TRUE(
      fails(ErrorKind::InvalidArgument, {"64 x 32 x 1", "1024"}, [] { userGrid({{64, 64, 1}, Extent{64, 32, 1}}); }));
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"0 x 1 x 1"}, [] { userGrid(groupsOf(0, 8)); }));
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"70000 groups along y", "65535"},
                    [] { userGrid({{1, 70000, 1}, Extent{1, 1, 1}}); }));
}

TEST(LaunchShape, TheRegisterCapAllowsForHowRegistersAreHandedOut) {
  EXPECT_EQ(registerCap(1024, kLimits), 64);
  EXPECT_EQ(registerCap(768, kLimits), 80);
  EXPECT_EQ(registerCap(288, kLimits), 168);  // nine warps take the room of twelve
  EXPECT_EQ(registerCap(256, kLimits), 255);
}

}  // namespace
}  // namespace tornado::cuda::test
