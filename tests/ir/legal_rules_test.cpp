// The verifier's rules for vectors, and for the ops that only legalisation makes.
#include <gtest/gtest.h>

#include "ir/text.h"
#include "support/error.h"

namespace tornado::ir {
namespace {

// The verifier's complaint about the op, or nothing.
std::string complaintAbout(const std::string& op) {
  try {
    parseLegalized(R"(tornado-ir 2
      memory @floats argument f32
      memory @bytes argument i8
      memory @foreign argument f32
      memory @tile shared f32 length 64
      memory @sum private f32x4
      entry "t" () { return }
      kernel "k" (%i: i32, %l: i64, %x: f32, %at: i32x4, %v: f32x4, %w: f32x8, %m: boolx4, %n: boolx8) buffers (@floats, @bytes) loops 0 {
        )" + op + "\nreturn\n}\n");
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(LegalRules, WellFormedOpsPass) {
  for (const char* op : {
           "%r: f32x4 = add %v, f32x4 1.0",
           "%r: f32x4 = select %m, %v, %v",
           "%s: f32x4, %c: f32x4 = sin %v",
           "%r: f32x8 = splat %x",
           "%r: f32 = extract %w, %i",
           "%r: i32 = lane_bits %n",
           "set @sum %v",
           "%r: i32x4 = load_lanes @bytes %i, %m",
           "%r: i8x16 = load_lanes @bytes %i\n%s: i32x16 = convert %r",
           "%r: i8x4 = convert %at\nstore_lanes @bytes %i, %r",
           "%r: f32x4, %s: f32x4 = gather @floats %at, %m",
           "%r: f32x4 = gather @floats %at, i32 2, %m",
           "scatter @floats %at, i32 1, %v, %m",
           "%r: f32x4 = scatter_add @floats %at, %v, %m",
           "store_run @floats %at, %i, %v, %v, %v, %v, %m",
           "%r: f32x4, %s: f32x4 = load_fields @floats %i, i32 3",
           "store_fields @floats %i, i32 2, %v, %v, %m",
           "%r: f32x2 = permute %v, %v, %v, i32 11, i32 0",
           "%r: f32x2 = permute %x, %x, i32 1, i32 0",
           "%p: i32 = address @tile %i\nstore_at @tile %p, %x, %x",
           "%r: f32 = load_at @floats %l",
       }) {
    EXPECT_EQ(complaintAbout(op), "") << op;
  }
}

TEST(LegalRules, WrongTypesAreRefused) {
  for (const char* op : {
           "%r: f32x4 = add %v, %x",
           "%r: f32x4 = add %v, %w",
           "%r: f32x4 = select %n, %v, %v",
           "%r: f32x4 = load @floats %at",
           "%r: i32x4 = splat %x",
           "%r: f32 = extract %v, %at",
           "%r: bool = any_lane %at",
           "set @sum %w",
           "%r: f32x4 = load_lanes @bytes %i",
           "%r: f32x4 = load_lanes @floats %i, %n",
           "%r: i8x4 = load_lanes @bytes %i\n%s: i8x4 = add %r, %r",
           "store_lanes @floats %i",
           "%r: f32x4 = gather @floats %at",
           "%r: f32x8 = gather @floats %at, %n",
           "scatter @floats %at, %i, %v, %m",
           "scatter_add @floats %at, %v, %m",
           "store_run @floats %at, %i, %v, %v, %m",
           "%r: f32x4, %s: f32x4, %t: f32x4 = load_fields @floats %i, i32 2",
           "store_fields @floats %i, %i, %v, %v",
           "%r: f32x2 = permute %v, i32 4, i32 0",
           "%r: f32x2 = permute %v, %w, i32 1, i32 0",
           "%r: f32x2 = permute %v, %i, i32 0",
           "%p: i64 = address @tile %i",
           "store_volatile @floats %i, %i",
           "%r: i64 = launch_number",
           "report %i, %i",
       }) {
    EXPECT_NE(complaintAbout(op).find("of the wrong number or type"), std::string::npos) << op;
  }
}

TEST(LegalRules, AnAccessNamesAMemoryThatItsKernelHas) {
  EXPECT_NE(complaintAbout("%r: f32x4 = load_lanes %i").find("names no memory"), std::string::npos);
  EXPECT_NE(complaintAbout("%r: f32x4 = load_lanes @foreign %i").find("is not passed"), std::string::npos);
}

TEST(LegalRules, OnlyLanesHoldNarrowElements) {
  EXPECT_NE(complaintAbout("%r: i8 = convert %i").find("only memory has"), std::string::npos);
}

}  // namespace
}  // namespace tornado::ir
