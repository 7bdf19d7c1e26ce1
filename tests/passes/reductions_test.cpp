// The forms that reductions take. What they compute is tested from Java and through the API, on every device.
#include <gtest/gtest.h>

#include <algorithm>

#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/pipeline/pipeline.h"
#include "passes/reductions/combine.h"
#include "passes/reductions/lower_reductions.h"

namespace tornado::passes {
namespace {

using testing::IsNotSubstring;
using testing::IsSubstring;

constexpr const char* kDeclarations = R"(tornado-ir 2
  memory @key argument i32
  memory @x argument f32
  memory @h argument f32
  memory @sum argument f32 reduction
  fault index "X" "" ()
)";

constexpr const char* kCheckedKey = R"(%k: i32 = load @key %i
  %fits: bool = ult %k, %m
  check %fits, %k, %m
  %v: f32 = load @x %i
)";

// A @Parallel loop as the front end gives it, after lower().
ir::Module parallelized(const std::string& body) {
  ir::Module module = ir::parse(kDeclarations + (R"(entry "t" (%n: i32, %m: i32) {
    loop ^l [marked] i32 0 (%i: i32) {
      %done: bool = ge %i, %n
      if ^t %done { break ^l } else { break ^t }
      )" + body + R"(
      %next: i32 = add %i, i32 1
      continue ^l %next
    }
    return
  })"));
  EXPECT_TRUE(lower(module, {.observer = {.verifiesEachPass = true}, .specialize = false}).empty());
  return module;
}

// The text of a parallel loop with that body, after lowerReductions() for these values of %n and %m.
std::string lowered(const std::string& body, ir::Bits n, ir::Bits m, ir::Target target = ir::Target::cuda(8)) {
  ir::Module module = parallelized(body);
  lowerReductions(module, {.parameters = {n, m}}, reductionTargetFor(target));
  ir::verify(module, "lowerReductions");
  EXPECT_TRUE(std::ranges::none_of(module.kernels, reducesOrScans));
  return ir::print(module);
}

TEST(Reductions, EachTermOfAnUpdateBecomesAReduce) {
  const std::string text = ir::print(parallelized(R"(%a: f32 = load @x %i
    %old: f32 = load @sum i32 0
    %more: f32 = add %old, %a
    %new: f32 = sub %more, f32 2
    store @sum i32 0, %new)"));
  EXPECT_PRED_FORMAT2(IsSubstring, R"(
    %a: f32 = load @x %i
    reduce [with=add] @sum i32 0, %a
    reduce [with=add] @sum i32 0, f32 -2
)",
                      text);
}

TEST(Reductions, TwoRoundingsByKeyStayAsTheyAreWritten) {
  const auto adding = [](const std::string& update) {
    return ir::print(parallelized(kCheckedKey + ("%old: f32 = load @h %k\n" + update) + "\nstore @h %k, %new"));
  };
  EXPECT_PRED_FORMAT2(IsSubstring, "reduce [with=add] @h %k, %v", adding("%new: f32 = add %old, %v"));
  EXPECT_PRED_FORMAT2(IsNotSubstring, "reduce [", adding("%once: f32 = add %old, %v\n%new: f32 = add %once, %v"));
}

TEST(Reductions, OnlyAnAtomicThatNobodyReadsIsRaised) {
  const std::string atomic = kCheckedKey + std::string("%old: f32 = atomic_add @h %k, %v\n");
  EXPECT_PRED_FORMAT2(IsSubstring, "reduce [with=add] @h %k, %v", ir::print(parallelized(atomic)));
  EXPECT_PRED_FORMAT2(IsNotSubstring, "reduce [", ir::print(parallelized(atomic + "store @x %i, %old")));
}

TEST(Reductions, APlainInnerLoopJoinsUnlessItStoresAtAnIndexFromTheData) {
  const auto dimensions = [](const std::string& more) {
    const ir::Module module = parallelized(R"(loop ^inner i32 0 (%j: i32) {
        %end: bool = ge %j, %m
        if ^u %end { break ^inner } else { break ^u }
        %v: f32 = load @x %j
        reduce [with=add] @sum i32 0, %v
        )" + more + R"(
        %following: i32 = add %j, i32 1
        continue ^inner %following
      })");
    return module.kernels[0].dimensions;
  };
  EXPECT_EQ(dimensions(""), 2);
  EXPECT_EQ(dimensions("%k: i32 = load @key %j\nstore @h %k, %v"), 1);
}

TEST(Reductions, TheOrderOfTermsLimitsSchedules) {
  const auto of = [](const std::string& op) { return regroupingOf(parallelized(kCheckedKey + op).kernels[0]); };
  EXPECT_EQ(of("reduce [with=max] @h %k, %v"), Regrouping::Free);
  EXPECT_EQ(of("reduce [with=add] @sum i32 0, %v"), Regrouping::Rounds);
  EXPECT_EQ(of("reduce [with=lt] @sum i32 0, %v"), Regrouping::Forbidden);
}

TEST(Reductions, OnlyASmallBusyArrayIsCopied) {
  const std::string histogram = kCheckedKey + std::string("reduce [with=add] @h %k, %v");
  EXPECT_PRED_FORMAT2(IsSubstring, "memory @h_copy shared f32 length 1024", lowered(histogram, 1000000, 100));
  EXPECT_PRED_FORMAT2(IsNotSubstring, "@h_copy", lowered(histogram, 1000000, 50000));
  EXPECT_PRED_FORMAT2(IsNotSubstring, "@h_copy", lowered(histogram, 2000, 1000));
  EXPECT_PRED_FORMAT2(IsSubstring, "@h_copy", lowered(histogram, 1000000, 50000, {.processors = 8}));
}

TEST(Reductions, FewCoresUpdateALargeArrayInOrder) {
  const std::string histogram = kCheckedKey + std::string("reduce [with=add] @h %k, %v");
  EXPECT_PRED_FORMAT2(IsNotSubstring, "atomic_add", lowered(histogram, 1000000, 1000000, {.processors = 2}));
  EXPECT_PRED_FORMAT2(IsSubstring, "atomic_add @h", lowered(histogram, 1000000, 1000000, {.processors = 32}));
}

TEST(Reductions, AScanIsParallelUnlessItsTermsNeedItsResults) {
  const std::string scan = kCheckedKey + std::string("%before: f32 = scan [with=add] @h i32 0, %v\n");
  const std::string parallel = lowered(scan + "store @x %i, %before", 1000000, 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "parallel ^0 %chunks", parallel);
  EXPECT_PRED_FORMAT2(IsNotSubstring, "parallel",
                      lowered(scan + "%again: f32 = scan [with=add] @h i32 1, %before", 1000, 1));
}

}  // namespace
}  // namespace tornado::passes
