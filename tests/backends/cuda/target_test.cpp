#include "backends/cuda/target.h"

#include "backends/cuda/harness.h"

namespace tornado::cuda::test {
namespace {

std::string choice(const Machine& machine, Version nvrtc, std::string_view wish = "") {
  const std::vector<int> known =
      nvrtc.major == 13 ? std::vector{75, 80, 86, 89, 90, 100, 120, 121} : std::vector{50, 60, 70, 75, 80, 86, 89, 90};
  return chooseTarget(machine, nvrtc, known, wish).name();
}

TEST(Target, IsACubinForTheGpusOwnArchitecture) {
  EXPECT_EQ(choice({90, {13, 0}}, {13, 0}), "sm_90");
  EXPECT_EQ(choice({70, {13, 0}}, {12, 4}), "sm_70");
}

TEST(Target, ACubinSuitsAnOlderDriverOfTheSameMajorVersion) { EXPECT_EQ(choice({86, {12, 0}}, {12, 4}), "sm_86"); }

TEST(Target, AnUnknownGpuGetsACubinOfItsFamilyOrElsePtx) {
  EXPECT_EQ(choice({103, {13, 0}}, {13, 0}), "sm_100");
  EXPECT_EQ(choice({120, {12, 8}}, {12, 4}), "compute_90");
}

TEST(Target, TheSimulatorGetsPtx) { EXPECT_EQ(choice({80, {13, 0}, false}, {13, 0}), "compute_80"); }

TEST(Target, SaysWhyAnNvrtcIsOfNoUse) {
  EXPECT_TRUE(fails(ErrorKind::Unavailable, {"13.0", "only CUDA 12.8"}, [] { choice({90, {12, 8}}, {13, 0}); }));
  EXPECT_TRUE(fails(ErrorKind::Unavailable, {"as old as sm_70"}, [] { choice({70, {13, 0}}, {13, 0}); }));
  EXPECT_TRUE(fails(ErrorKind::Unavailable, {"PTX", "12.2"}, [] { choice({90, {12, 2}}, {12, 4}, "compute_90"); }));
  EXPECT_TRUE(fails(ErrorKind::Unavailable, {"sm_70"}, [] { choice({90, {13, 0}}, {13, 0}, "sm_70"); }));
}

TEST(Target, FollowsTheUsersWish) {
  EXPECT_EQ(choice({89, {13, 0}}, {13, 0}, "sm_80"), "sm_80");
  EXPECT_EQ(choice({90, {13, 0}}, {13, 0}, "sm_80"), "compute_80");
  EXPECT_EQ(choice({90, {13, 0}}, {13, 0}, "compute_90"), "compute_90");
  EXPECT_EQ(choice({90, {13, 0}}, {13, 0}, "sm_90a"), "sm_90a");
}

TEST(Target, RefusesAWishThatIsMalformedOrCannotRun) {
  for (const char* wish : {"90", "sm_", "sm_9", "sm_-90", "sm_90x", "hopper", "sm_99999999999", "sm_120", "sm_90a"}) {
    EXPECT_TRUE(
        fails(ErrorKind::InvalidArgument, {"tornado.cuda.arch", wish}, [&] { choice({100, {13, 0}}, {13, 0}, wish); }));
  }
}

}  // namespace
}  // namespace tornado::cuda::test
