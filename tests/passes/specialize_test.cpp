// Which version of a launch the host chooses. What the versions compute is tested from Java, on every device.
#include <gtest/gtest.h>

#include <algorithm>

#include "ir/text.h"
#include "passes/pipeline/pipeline.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

// for (@Parallel i = 0; i < n; i++) b[i] = a[i * step + offset], where `a` has `length` elements.
ir::Module gather() {
  return ir::parse(R"(tornado-ir 1
    memory @a argument f32
    memory @b argument f32
    fault index "X" "" ()
    entry "t" (%n: i32, %step: i32, %offset: i32, %length: i32) {
      loop ^l marked i32 0 (%i: i32) {
        %done: bool = ge %i, %n
        if ^t %done { break ^l } else { break ^t }
        %scaled: i32 = mul %i, %step
        %index: i32 = add %scaled, %offset
        %within: bool = ult %index, %length
        check %within, %index, %length
        %x: f32 = load @a %index
        store @b %i, %x
        %next: i32 = add %i, i32 1
        continue ^l %next
      }
      return
    })");
}

const ir::Function& chosen(const ir::Module& module, const Expectation& given) {
  const std::vector<bool> likely = likelyKernels(module, given);
  EXPECT_EQ(std::ranges::count(likely, true), 1);
  return module.kernels[std::ranges::find(likely, true) - likely.begin()];
}

bool hasCheck(const ir::Function& kernel) { return containsOp(*kernel.body.ops[0], ir::Opcode::Check); }

TEST(Specialize, SkipsTheCheckExactlyWhenNoIterationWouldFailIt) {
  ir::Module module = gather();
  lower(module, {.observer = {.verifiesEachPass = true}});
  const std::vector<int32_t> edges{INT32_MIN, -(1 << 30), -3, -1, 0, 1, 2, 7, 1 << 30, INT32_MAX - 1, INT32_MAX};
  for (const int32_t n : {1, 2, 5}) {
    for (const int32_t step : edges) {
      for (const int32_t offset : edges) {
        for (const int32_t length : {0, 1, 8, 15, 16, INT32_MAX}) {
          const int64_t last = (int64_t{n - 1} * step) + offset;
          const bool staysInside = std::min<int64_t>(offset, last) >= 0 && std::max<int64_t>(offset, last) < length;
          EXPECT_EQ(hasCheck(chosen(module, {{n, step, offset, length}})), !staysInside)
              << n << " times " << step << " from " << offset << " in " << length;
        }
      }
    }
  }
}

// A row of n weights in blocks of 34 bytes, four at a time and then the rest, one by one.
TEST(Specialize, SkipsTheChecksOfARowOfBlocksAndOfARemainderThatIsEmpty) {
  ir::Module module = ir::parse(R"(tornado-ir 1
    memory @b argument i32
    fault index "X" "" ()
    entry "t" (%n: i32, %length: i32) {
      %t: i32 = local_id
      %start: i32 = mul %t, i32 4
      %end: i32 = sub %n, i32 3
      loop ^fours %start (%j: i32) {
        %done: bool = ge %j, %end
        if ^a %done { break ^fours } else { break ^a }
        %block: i32 = div %j, i32 32
        %head: i32 = mul %block, i32 34
        %odd: i32 = and %head, i32 1
        %aligned: bool = eq %odd, i32 0
        check %aligned, i32 0, i32 0
        %place: i32 = rem %j, i32 32
        %first: i32 = add %head, %place
        %last: i32 = add %first, i32 5
        %within: bool = ult %last, %length
        check %within, %last, %length
        %next: i32 = add %j, i32 128
        continue ^fours %next
      }
      %whole: i32 = div %n, i32 4
      %covered: i32 = mul %whole, i32 4
      %from: i32 = add %covered, %t
      loop ^rest %from (%k: i32) {
        %over: bool = ge %k, %n
        if ^b %over { break ^rest } else { break ^b }
        %beyond: i32 = add %k, %length
        %fits: bool = ult %beyond, %length
        check %fits, %beyond, %length
        %further: i32 = add %k, i32 32
        continue ^rest %further
      }
      store @b %t, %t
      return
    })");
  module.entry.mapping = ir::Mapping::UserGrid;
  const GridFacts grid{.given = true, .groupSize = {32, 1, 1}};
  lower(module, {.observer = {.verifiesEachPass = true}, .expectation = {{256, 272}, grid}});
  const auto checks = [&](int n, int length) {
    return std::ranges::any_of(chosen(module, {{n, length}, grid}).body.ops,
                               [](const ir::Op* op) { return containsOp(*op, ir::Opcode::Check); });
  };
  EXPECT_FALSE(checks(256, 272));
  EXPECT_TRUE(checks(256, 271));
  EXPECT_TRUE(checks(257, 400));
}

TEST(Specialize, KeepsACheckThatIsExpectedToFail) {
  ir::Module module = gather();
  lower(module, {.observer = {.verifiesEachPass = true}, .expectation = {{10, 1, 1, 10}}});
  EXPECT_TRUE(std::ranges::all_of(module.kernels, hasCheck));
}

TEST(Specialize, AGridGetsTheLoopsAsTheyWereWritten) {
  ir::Module module = gather();
  const std::vector<ir::Bits> sizes{4096, 1, 0, 4096};
  const PipelineOptions options{
      .observer = {.verifiesEachPass = true}, .target = ir::Target::cuda(8), .expectation = {sizes, GridFacts{}}};
  lower(module, options);
  tune(module, options);
  EXPECT_NE(chosen(module, options.expectation).groupWidth, 0);
  const Expectation withGrid{sizes, GridFacts{.given = true}};
  const ir::Function& onGrid = chosen(module, withGrid);
  EXPECT_EQ(onGrid.groupWidth, 0);
  EXPECT_FALSE(hasCheck(onGrid));
}

}  // namespace
}  // namespace tornado::passes
