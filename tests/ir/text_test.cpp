#include "ir/text.h"

#include <gtest/gtest.h>

#include "support/error.h"

namespace tornado::ir {
namespace {

constexpr std::string_view kEverything = R"(tornado-ir 2
location !0 "a.B" "run" "B.java" 12
location !1 "x.Lib" "get" "" 0 library at !0
memory @a argument f32 reduction
memory @a.1 shared i8 length 64
memory @log temporary i64 length 8 print_log
fault throw "a.Oops" "%d\0a%s" (I, "\22") at !1
message err "%f" (F)

entry "B.run" (%n: i32) {
  launch %n, i32 1, i32 1, %n
  print f32 0x7fc00000
  return
}

kernel "B.run" (%n: i32) buffers (@a) loops 1 {
  parallel ^0 [ragged] %n (%i: i32) {
    %sum: f32 = loop ^1 [marked] i32 0, f32 -0 at !0 (%i.1: i32, %größe: f32) {
      %0: bool = ge %i.1, %i
      if ^2 %0 {
        break ^1 %größe
      } else {
        break ^2
      }
      check true, %i.1, i32 -2147483648
      %1: f32 = load @a %i.1 at !1
      %2: f32 = fma %1, f32 1e-45, %größe
      %3: i32 = add [no_overflow] %i.1, i32 1
      continue ^1 %3, %2
    }
    %4: i32 = local_id [axis=2]
    store @a %4, %sum
    continue ^0
  }
  return
}
)";

std::string errorOf(const std::string& text) {
  try {
    parse(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string errorInBody(const std::string& body) {
  return errorOf("tornado-ir 1\nmemory @a argument f32\nentry \"f\" (%n: i32) {\n" + body + "\n}");
}

TEST(Text, RoundTrips) { EXPECT_EQ(print(parse(kEverything)), kEverything); }

TEST(Text, ReadsTheAttributesOfVersion1) {
  const auto inBody = [](const char* version, const char* body) {
    return print(parse(std::string("tornado-ir ") + version + "\nentry \"f\" (%n: i32, %x: f32) {\n" + body + "\n}"));
  };
  EXPECT_EQ(inBody("1", R"(%a: i32 = add exact %n, %n
                           %b: i32 = div exact %n, %a
                           %c: f32 = mul exact fast %x, %x
                           %d: i32 = group_id #1
                           %e: f32 = shuffle_xor #1 %x, i32 0
                           barrier #2
                           loop ^l marked #4 { break ^l }
                           return)"),
            inBody("2", R"(%a: i32 = add [no_overflow] %n, %n
                           %b: i32 = div [positive_divisor] %n, %a
                           %c: f32 = mul [no_rounding, fast] %x, %x
                           %d: i32 = group_id [axis=1]
                           %e: f32 = shuffle_xor [sums_warp] %x, i32 0
                           barrier [kind=emulated_warp]
                           loop ^l [unroll=4, marked] { break ^l }
                           return)"));
}

TEST(Text, NamesAnAttributeThatTheOpLacks) {
  EXPECT_EQ(errorOf("tornado-ir 2\nentry \"f\" () {\nbarrier [axis=1]\nreturn\n}"),
            "IR text, line 3: expected an attribute that barrier has, found 'axis'");
}

TEST(Text, EveryTruncationIsAnErrorThatNamesALine) {
  for (size_t length = 0; length + 1 < kEverything.size(); length++) {
    EXPECT_TRUE(errorOf(std::string(kEverything.substr(0, length))).starts_with("IR text, line ")) << length;
  }
}

TEST(Text, RefusesMalformedText) {
  EXPECT_EQ(errorOf("tornado-ir 3\n"), "IR text, line 1: expected version 1 or 2, found '3'");
  EXPECT_EQ(errorInBody("frobnicate"), "IR text, line 4: expected an op, found 'frobnicate'");
  EXPECT_EQ(errorInBody("// comment\n\n%x: i32 = neg %y\nreturn"), "IR text, line 6: %y is not defined");
  EXPECT_EQ(errorInBody("%n: i32 = neg %n"), "IR text, line 4: %n is defined twice");
  EXPECT_EQ(errorInBody("%x: i32 = neg i32 3000000000"),
            "IR text, line 4: expected a number in range, found '3000000000'");
}

std::string errorInKernel(const std::string& schedule, const std::string& body) {
  return errorOf("tornado-ir 1\nmemory @a argument f32\nkernel \"k\" (%n: i32) buffers (@a) " + schedule + " {\n" +
                 body + "\nreturn\n}\nentry \"f\" () { return }");
}

TEST(Text, KeepsAllOfAKernelsShape) {
  const std::string text = R"(tornado-ir 2

entry "f" () {
  return
}

kernel "k" () buffers () user_grid size 64 width 8 resident 2 apart {
  return
}
)";
  EXPECT_EQ(print(parse(text)), text);
  EXPECT_EQ(parse(text).kernels[0].groupSize, 64);
}

TEST(Text, RefusesShapesThatNoLaunchHas) {
  EXPECT_EQ(errorInKernel("loops 4", ""), "IR text, line 3: expected a number from 0 to 3, found '4'");
  EXPECT_EQ(errorInKernel("fixed_groups 0", ""), "IR text, line 3: expected a number from 1 to 1024, found '0'");
  EXPECT_EQ(errorInKernel("loops 0 width -1", ""), "IR text, line 3: expected a number from 0 to 1024, found '-1'");
}

TEST(Text, RefusesWhatOnlyTheVectoriserMakes) {
  EXPECT_EQ(errorInBody("%x: i32 = get\nreturn"), "IR text, line 4: expected an op, found 'get'");
  EXPECT_EQ(errorInBody("%x: f32x8 = neg %n\nreturn"), "IR text, line 4: expected a type, found 'f32x8'");
}

TEST(Text, RefusesOpsOutOfPlace) {
  const std::string loop = "parallel ^x %n (%i: i32) { continue ^x }";
  EXPECT_EQ(errorInBody("%x: f32 = bitcast @a %n\nreturn"), "IR text, line 4: bitcast takes no memory");
  const std::string noDimension =
      "IR text, line 4: parallel has a dimension that its kernel lacks, or that is not below that of the parallel op "
      "around it";
  EXPECT_EQ(errorInBody("parallel ^y %n (%j: i32) { " + loop + "\ncontinue ^y\n}\nreturn"), noDimension);
  EXPECT_EQ(errorInKernel("loops 0", loop), noDimension);
  EXPECT_EQ(errorInKernel("user_grid", loop), noDimension);
  EXPECT_EQ(errorOf("tornado-ir 1\nmessage out \"\" ()\nkernel \"k\" () buffers () loops 0 {\nprint\nreturn\n}\n"
                    "entry \"f\" () { return }"),
            "IR text, line 4: print belongs in the entry");
  EXPECT_EQ(errorInKernel("user_grid", "%x: i32 = has_grid"),
            "IR text, line 4: has_grid belongs in an entry that launches kernels");
}

TEST(Verifier, FindsBrokenInvariants) {
  EXPECT_EQ(errorInBody("store @a %n, %n\nreturn"),
            "IR text, line 4: store has operands or results of the wrong number or type");
  EXPECT_EQ(errorInBody("block ^b {\n%x: i32 = neg %n\nbreak ^b\n}\n%y: i32 = neg %x\nreturn"),
            "IR text, line 8: neg uses a value that is not visible there");
  EXPECT_EQ(errorInBody("block ^b { break ^b }\nbreak ^b"),
            "IR text, line 5: break has a target that does not enclose it");
  EXPECT_EQ(errorInBody("parallel %n (%i: i32) { return }\nreturn"), "IR text, line 4: return leaves a parallel op");
  EXPECT_EQ(errorInBody("block { barrier }\nreturn"), "IR text, line 4: block has a region with no terminator");
  EXPECT_EQ(errorInBody("check true, %n, %n\nreturn"), "IR text, line 4: check names no fault site");
}

}  // namespace
}  // namespace tornado::ir
