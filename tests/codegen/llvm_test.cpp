// What LLVM is told, and what it is not. tests/backends/cpu runs the code.
#include <gtest/gtest.h>

#include "codegen/llvm/source.h"
#include "codegen/llvm/writer.h"
#include "ir/text.h"
#include "support/error.h"

namespace tornado::codegen::llvm {
namespace {

std::string textOf(const std::string& ops, const std::string& routines = {}) {
  return generate(ir::parseLegalized(R"(tornado-ir 2
    location !0 "a.B" "run" "B.java" 7
    memory @a argument i32
    memory @b argument f32
    memory @tile shared i32 length 8
    memory @own private f32 length 4
    entry "t" () { return }
    kernel "B.run" (%n: i32, %x: f32) buffers (@a, @b) loops 1 {
    )" + ops + "\nreturn }\n" + routines))
      .text;
}

testing::AssertionResult has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos ? testing::AssertionSuccess() : testing::AssertionFailure() << text;
}

TEST(Llvm, ALoopHasPhisTheSourcesNamesAndItsLines) {
  const std::string text = textOf(R"(
    %total: i32 = loop ^l [unroll=4] i32 0, i32 0 (%i: i32, %sum: i32) {
      %ends: bool = ge %i, %n
      if ^end [rare] %ends { break ^l %sum } else { break ^end }
      %term: i32 = load @a %i at !0
      %more: i32 = add %sum, %term
      %next: i32 = add [no_overflow] %i, i32 1
      continue ^l %next, %more
    }
    store @a i32 0, %total)");
  EXPECT_TRUE(has(text, R"(
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %done.2 ]
  %sum = phi i32 [ 0, %entry ], [ %more, %done.2 ]
  %ends = icmp sge i32 %i, %n
  br i1 %ends, label %then, label %done.2, !prof !9
then:
  br label %done
done.2:
  ; B.java:7
  %at.4 = getelementptr i32, ptr %a, i32 %i
  %term = load i32, ptr %at.4, align 1, !tbaa !4
  %more = add i32 %sum, %term
  %next = add nsw i32 %i, 1
  br label %loop, !llvm.loop !8
done:
  %total = phi i32 [ %sum, %then ]
  store i32 %total, ptr %a, align 1, !tbaa !4
  ret void
)"));
  EXPECT_TRUE(has(text, R"(!{!"llvm.loop.unroll.count", i32 4})"));
  EXPECT_TRUE(has(text, "define void @B_run_kernel(ptr %work)"));
}

TEST(Llvm, WhatMayBeUndefinedIsFrozen) {
  const std::string text = textOf(R"(
    %whole: i32 = convert [in_range] %x
    %unset: f32 = load @own %n
    %lanes: i32x8 = splat %n
    %lane: i32 = extract %lanes, %n
    %sum: i32x8 = add [no_overflow] %lanes, %lanes)");
  for (const char* line : {"freeze i32 %whole", "freeze float %unset", "freeze i32 %lane", "%sum = add <8 x i32>"})
    EXPECT_TRUE(has(text, line));
}

TEST(Llvm, OnlyBuffersNeedLockedInstructions) {
  EXPECT_TRUE(has(textOf("%old: i32 = atomic_add @a %n, i32 1"), "atomicrmw add"));
  EXPECT_FALSE(has(textOf("%old: i32 = atomic_add @tile %n, i32 1"), "atomicrmw"));
}

TEST(Llvm, ARoutineGivesSeveralResults) {
  const std::string text = textOf("%same: f32, %one: i32 = call %x", R"(
    routine "pair" (%y: f32) buffers () gives (f32, i32) rare { return %y, i32 1 })");
  EXPECT_TRUE(has(text, "= call fastcc { float, i32 } @tornado_pair(float %x)"));
  EXPECT_TRUE(has(text, "define internal fastcc { float, i32 } @tornado_pair(float %y) cold noinline"));
}

TEST(Llvm, FloatsKeepTheirBits) {
  EXPECT_EQ(constant(ir::kF32, ir::bitsOf(0.1F)).name, "0.10000000149011612");
  EXPECT_EQ(constant(ir::kF64, ir::bitsOf(1e300)).name, "1.0e+300");
  EXPECT_EQ(constant({ir::Scalar::F32, 4}, ir::bitsOf(-0.0F)).name, "splat (float -0.0)");
  EXPECT_EQ(constant(ir::kF32, 0xff800001).name, "0xFFF0000020000000");
}

TEST(Llvm, AnyTextBecomesAName) {
  Names names;
  EXPECT_EQ(names.fresh("7 größe\""), "gr_e_");
  EXPECT_EQ(names.fresh(""), "t");
  EXPECT_EQ(names.fresh("t"), "t.2");
  EXPECT_EQ(names.fresh("t.2"), "t_2");
  EXPECT_LT(names.fresh(std::string(5000, 'a')).size(), 1024);
}

TEST(Llvm, AnOpThatIsNotLegalIsNamed) {
  for (const auto& [op, name] : {std::pair{"%r: f32 = sin %x", "sin of f32"},
                                 {"%r: i32 = div %n, %n", "div of i32"},
                                 {"%r: i32 = convert %x", "convert of i32"}}) {
    try {
      textOf(op);
      ADD_FAILURE() << op;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::Internal);
      EXPECT_TRUE(has(error.what(), name));
    }
  }
}

}  // namespace
}  // namespace tornado::codegen::llvm
