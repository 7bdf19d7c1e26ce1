// How accesses of vectors are done. That they move the right bytes, and no others, is tested in tests/backends/cpu.
#include <gtest/gtest.h>

#include "passes/lanes/accesses.h"
#include "passes/schedule_fixture.h"

namespace tornado::passes {
namespace {

std::string legalized(int vectorBytes, const std::string& op) {
  ir::Module module = ir::parseLegalized(R"(tornado-ir 2
    memory @floats argument f32
    memory @bytes argument i8
    entry "t" () { return }
    kernel "k" (%i: i32, %at: i32x4, %v: f32x4, %w: f32x4, %m: boolx4) buffers (@floats, @bytes) loops 0 {
      )" + op + "\nreturn\n}\n");
  legalizeLaneAccesses(module, {.vectorBytes = vectorBytes});
  ir::verify(module, "the test");
  const std::string all = ir::print(module);
  const size_t start = all.find('\n', all.rfind("\nkernel ") + 1);
  return linesOf(all.substr(start, all.rfind("  return") - start));
}

TEST(LaneAccesses, TwoVectorsOfRecordsOverlapToEndWithTheLastField) {
  EXPECT_EQ(legalized(32, "%r: i32x4, %g: i32x4 = load_fields @bytes %i, i32 3"), linesOf(R"(
    %0: i8x8 = load_lanes @bytes %i
    %1: i8x8 = load_lanes [offset=3] @bytes %i
    %2: i8x4 = permute %0, %1, i32 0, i32 3, i32 6, i32 14
    %r: i32x4 = convert %2
    %3: i8x4 = permute %0, %1, i32 1, i32 4, i32 7, i32 15
    %g: i32x4 = convert %3)"));
}

TEST(LaneAccesses, RecordsFarApartAreTransposedAndTheLastIsLoadedFromFurtherBack) {
  EXPECT_EQ(legalized(32, "%x: f32x4, %y: f32x4, %z: f32x4 = load_fields @floats %i, i32 7"), linesOf(R"(
    %0: f32x4 = load_lanes @floats %i
    %1: f32x4 = load_lanes [offset=7] @floats %i
    %2: f32x4 = load_lanes [offset=14] @floats %i
    %3: f32x4 = load_lanes [offset=20] @floats %i
    %4: f32x4 = permute %3, i32 1, i32 2, i32 3, i32 0
    %5: f32x4 = permute %0, %1, i32 0, i32 4, i32 1, i32 5
    %6: f32x4 = permute %0, %1, i32 2, i32 6, i32 3, i32 7
    %7: f32x4 = permute %2, %4, i32 0, i32 4, i32 1, i32 5
    %8: f32x4 = permute %2, %4, i32 2, i32 6, i32 3, i32 7
    %x: f32x4 = permute %5, %7, i32 0, i32 1, i32 4, i32 5
    %y: f32x4 = permute %5, %7, i32 2, i32 3, i32 6, i32 7
    %z: f32x4 = permute %6, %8, i32 0, i32 1, i32 4, i32 5
    %9: f32x4 = permute %6, %8, i32 2, i32 3, i32 6, i32 7)"));
}

TEST(LaneAccesses, MaskRegistersCoverTheFieldsOfActiveLanes) {
  EXPECT_EQ(legalized(64, "store_fields @floats %i, i32 2, %v, %w, %m"), linesOf(R"(
    %0: f32x8 = permute %v, %w, i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7
    %1: boolx8 = permute %m, boolx4 0, i32 0, i32 0, i32 1, i32 1, i32 2, i32 2, i32 3, i32 3
    store_lanes @floats %i, %0, %1)"));
}

TEST(LaneAccesses, WithoutMaskRegistersSomeBytesAreLoadedAsAllUnlessTheyCrossAPage) {
  EXPECT_EQ(legalized(32, "%r: i32x4 = load_lanes @bytes %i, %m"), linesOf(R"(
    %0: bool = any_lane %m
    %1: i32 = select %0, %i, i32 0
    %2: i64 = address @bytes %1
    %3: i64 = and %2, i64 4095
    %4: bool = gt %3, i64 4092
    %r: i32x4 = if ^0 [rare] %4 {
      %5: i32 = lane_bits %m
      %6: i32x4 = loop ^1 [unroll=1] %5, i32x4 0 (%lanes: i32, %7: i32x4) {
        %8: bool = eq %lanes, i32 0
        if ^2 %8 {
          break ^1 %7
        } else {
          break ^2
        }
        %9: i32 = ctz %lanes
        %10: i32 = sub %lanes, i32 1
        %11: i32 = and %lanes, %10
        %12: i32 = add %i, %9
        %13: i8 = load_lanes @bytes %12
        %14: i32 = convert %13
        %15: i32x4 = lane_id
        %16: i32x4 = splat %9
        %17: boolx4 = eq %15, %16
        %18: i32x4 = splat %14
        %19: i32x4 = select %17, %18, %7
        continue ^1 %11, %19
      }
      break ^0 %6
    } else {
      %20: i8x4 = load_lanes @bytes %1
      %21: i32x4 = convert %20
      break ^0 %21
    })"));
}

TEST(LaneAccesses, AnArrayIsReadBackwardsFromItsLowestLane) {
  EXPECT_EQ(legalized(16, "%r: f32x4 = load_fields @floats %i, i32 -1"), linesOf(R"(
    %0: i32 = add %i, i32 -3
    %1: f32x4 = load_lanes @floats %0
    %r: f32x4 = permute %1, i32 3, i32 2, i32 1, i32 0)"));
}

TEST(LaneAccesses, IndicesThatAreLikelyConsecutiveAreTested) {
  EXPECT_EQ(legalized(64, "%r: f32x4 = gather @floats %at, i32 1, %m"), linesOf(R"(
    %0: i32 = extract %at, i32 0
    %1: i32x4 = lane_id
    %2: i32x4 = splat %0
    %3: i32x4 = add %2, %1
    %4: boolx4 = eq %at, %3
    %5: boolx4 = not %m
    %6: boolx4 = or %4, %5
    %7: boolx4 = not %6
    %8: bool = any_lane %7
    %r: f32x4 = if ^0 [rare] %8 {
      %9: f32x4 = gather @floats %at, %m
      break ^0 %9
    } else {
      %10: f32x4 = load_lanes @floats %0, %m
      break ^0 %10
    })"));
}

TEST(LaneAccesses, WithoutAGatherInactiveLanesReadTheFirstElement) {
  EXPECT_EQ(legalized(16, "%r: f32x4 = gather @floats %at, %m"), linesOf(R"(
    %0: i32x4 = select %m, %at, i32x4 0
    %1: i32 = extract %0, i32 0
    %2: f32 = load_lanes @floats %1
    %3: i32 = extract %0, i32 1
    %4: f32 = load_lanes @floats %3
    %5: i32 = extract %0, i32 2
    %6: f32 = load_lanes @floats %5
    %7: i32 = extract %0, i32 3
    %8: f32 = load_lanes @floats %7
    %r: f32x4 = permute %2, %4, %6, %8, i32 0, i32 1, i32 2, i32 3)"));
}

}  // namespace
}  // namespace tornado::passes
