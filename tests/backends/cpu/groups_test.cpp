// Kernels that run as groups of threads: ids, shared memory, barriers and shuffles.
#include <fmt/format.h>

#include "backends/cpu/harness.h"
#include "support/error.h"

namespace tornado::cpu::testing {
namespace {

TORNADO_TEST_ON_EACH_TARGET(Groups);

// `body` sees the thread's place in its group, %t, the group's size, %size, and its place in the grid, %g.
std::string groupKernel(std::string_view body) {
  return fmt::format(R"(
memory @data argument i32
memory @tile shared i32 length 1024
kernel "k" (%n: i32) buffers (@data) user_grid {{
  %x: i32 = local_id #0
  %y: i32 = local_id #1
  %width: i32 = group_size #0
  %height: i32 = group_size #1
  %group: i32 = group_id #0
  %size: i32 = mul %width, %height
  %above: i32 = mul %y, %width
  %t: i32 = add %above, %x
  %before: i32 = mul %group, %size
  %g: i32 = add %before, %t
{}
  return
}})",
                     body);
}

std::vector<int> runGroups(const Compiled& compiled, int groups, int width, int height, int n = 0) {
  std::vector<int> data = countFrom(0, groups * width * height);
  EXPECT_FALSE(compiled.run({{groups * width, height, 1}, runtime::Extent{width, height, 1}, {data}, {n}}));
  return data;
}

const std::pair<int, int> kShapes[] = {{1, 1}, {5, 1}, {64, 1}, {3, 7}, {12, 8}, {32, 32}};

TEST_P(Groups, EveryThreadOfEveryGroupRunsOnce) {
  std::string text =
      "memory @data argument i32\nkernel \"k\" () buffers (@data) user_grid {\n%i3: i32 = add i32 0, i32 0\n";
  for (int d = 2; d >= 0; --d) {
    text += fmt::format(R"(%l{0}: i32 = local_id #{0}
%g{0}: i32 = group_id #{0}
%s{0}: i32 = group_size #{0}
%c{0}: i32 = group_count #{0}
%a{0}: i32 = mul %i{1}, %c{0}
%b{0}: i32 = add %a{0}, %g{0}
%d{0}: i32 = mul %b{0}, %s{0}
%i{0}: i32 = add %d{0}, %l{0}
)",
                        d, d + 1);
  }
  text += "%old: i32 = atomic_add @data %i0, i32 1\nreturn\n}";
  std::vector<int> data(33 * 6 * 6);
  compile(text).run({{30, 5, 5}, runtime::Extent{11, 2, 3}, {data}});
  EXPECT_EQ(data, std::vector<int>(data.size(), 1));
}

constexpr std::string_view kMirror = R"(
  %own: i32 = load @data %g
  store @tile %t, %own
  barrier
  %last: i32 = sub %size, i32 1
  %mirror: i32 = sub %last, %t
  %other: i32 = load @tile %mirror
  store @data %g, %other)";

void expectMirrored(const Compiled& compiled, int width, int height) {
  const int size = width * height;
  const std::vector<int> data = runGroups(compiled, 5, width, height);
  for (int g = 0; g < 5 * size; ++g) ASSERT_EQ(data[g], g / size * size + size - 1 - g % size) << width;
}

TEST_P(Groups, ABarrierOrdersSharedMemory) {
  const Compiled compiled = compile(groupKernel(kMirror));
  EXPECT_GT(compiled.lanes(), 1);
  for (const auto& [width, height] : kShapes) expectMirrored(compiled, width, height);
}

// Each such loop is repeated between any two barriers, and LLVM's time grows faster than their number.
TEST_P(Groups, AKnownShapeGetsNoLoopThatItDoesNotNeed) {
  for (const auto& [width, height] : {std::pair{64, 1}, {41, 1}, {64, 2}}) {
    ir::Module module = parseKernels(groupKernel(kMirror));
    module.kernels[0].groupWidth = width;
    module.kernels[0].groupSize = width * height;
    const Compiled compiled = compile(std::move(module));
    expectMirrored(compiled, width, height);
    EXPECT_EQ(bool{compiled.isVectorizedWith("loop .*%local_y")}, height > 1);
    // Only the loop for a last, partial vector makes a mask.
    EXPECT_EQ(bool{compiled.isVectorizedWith("boolx[0-9]+ = lt")}, width == 41);
  }
}

TEST_P(Groups, ThreadsThatReturnCountAsArrived) {
  const Compiled compiled = compile(groupKernel(R"(
  store @tile %t, %t
  %takesPart: bool = lt %t, %n
  if ^guard %takesPart {
    loop ^halve %n (%count: i32) {
      barrier
      %half: i32 = shr %count, i32 1
      %done: bool = eq %half, i32 0
      if ^end %done { break ^halve } else { break ^end }
      %adds: bool = lt %t, %half
      if ^add %adds {
        %far: i32 = add %t, %half
        %a: i32 = load @tile %t
        %b: i32 = load @tile %far
        %sum: i32 = add %a, %b
        store @tile %t, %sum
        break ^add
      } else { break ^add }
      continue ^halve %half
    }
    %total: i32 = load @tile i32 0
    store @data %g, %total
    break ^guard
  } else { break ^guard })"));
  EXPECT_GT(compiled.lanes(), 1);
  for (const int n : {4, 64}) {
    const std::vector<int> data = runGroups(compiled, 3, 100, 1, n);
    for (int g = 0; g < 300; ++g) ASSERT_EQ(data[g], g % 100 < n ? n * (n - 1) / 2 : g);
  }
}

TEST_P(Groups, ThreadsMayMeetAtDifferentBarriers) {
  const Compiled compiled = compile(groupKernel(R"(
  %bit: i32 = and %t, i32 1
  %odd: bool = ne %bit, i32 0
  %neighbour: i32 = xor %t, i32 1
  %seen: i32 = if ^side %odd {
    store @tile %t, i32 100
    barrier
    %a: i32 = load @tile %neighbour
    break ^side %a
  } else {
    store @tile %t, i32 200
    barrier
    %b: i32 = load @tile %neighbour
    break ^side %b
  }
  store @data %g, %seen)"));
  const std::vector<int> data = runGroups(compiled, 2, 20, 1);
  for (int g = 0; g < 40; ++g) ASSERT_EQ(data[g], g % 2 == 0 ? 100 : 200);
}

TEST_P(Groups, ShufflesStayWithinTheirWarp) {
  const Compiled compiled = compile(groupKernel(R"(
  %secondWarp: i32 = and %t, i32 32
  %skips: bool = ne %secondWarp, i32 0
  %a: i32 = if ^some %skips { break ^some %g } else {
    %swapped: i32 = shuffle_xor %g, i32 9
    break ^some %swapped
  }
  %wide: f64 = convert %a
  %b: f64 = shuffle_down %wide, %n
  %c: i32 = convert %b
  %lane: i32 = mul %t, i32 3
  %d: i32 = shuffle %c, %lane
  store @data %g, %d)"));
  for (const auto& [width, height] : {std::pair{96, 1}, {6, 16}}) {
    const std::vector<int> data = runGroups(compiled, 2, width, height, 5);
    for (int g = 0; g < 192; ++g) {
      const int lane = 3 * g % 32;
      const int source = g / 32 * 32 + (lane + 5 < 32 ? lane + 5 : lane);
      ASSERT_EQ(data[g], g % 96 / 32 == 1 ? source : source ^ 9) << g;
    }
  }
}

TEST_P(Groups, AShuffleDownByAConstantKeepsTheTopLanes) {
  const Compiled compiled = compile(groupKernel(R"(
  %a: i32 = shuffle_down %g, i32 11
  %b: i32 = shuffle_down %a, i32 1
  store @data %g, %b)"));
  const auto down = [](int g, int distance) { return g % 32 + distance < 32 ? g + distance : g; };
  for (const auto& [width, height] : {std::pair{96, 1}, {6, 16}}) {
    const std::vector<int> data = runGroups(compiled, 2, width, height);
    for (int g = 0; g < 192; ++g) ASSERT_EQ(data[g], down(down(g, 1), 11)) << g;
  }
}

TEST_P(Groups, NoThreadPassesABarrierAfterAFault) {
  const Compiled compiled = compile(groupKernel(R"(
  loop ^forever {
    %fine: bool = lt %t, %n
    check #2 %fine, %g, %t
    barrier
    store @data %g, i32 -1
    continue ^forever
  })"));
  std::vector<int> data(400);
  const auto fault = compiled.run({{400, 1, 1}, runtime::Extent{100, 1, 1}, {data}, {43}});
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->site, fault->first, fault->second), std::tuple(2, 43, 43));
  EXPECT_EQ(data, std::vector<int>(400));
}

TEST_P(Groups, FixedGroupsCountWithSharedAtomics) {
  const Compiled compiled = compile(R"(
memory @sums argument i64
memory @sum shared i64 length 1
kernel "k" () buffers (@sums) fixed_groups 256 {
  %t: i32 = local_id
  %group: i32 = group_id
  store @sum i32 0, i64 0
  barrier
  %term: i64 = convert %t
  %old: i64 = atomic_add @sum i32 0, %term
  barrier
  %total: i64 = load @sum i32 0
  store @sums %group, %total
  return
})");
  std::vector<int64_t> sums(7);
  compiled.run({.extent = {7, 1, 1}, .buffers = {sums}});
  EXPECT_EQ(sums, std::vector<int64_t>(7, 255 * 128));
}

// For groups of one shape, as a task's kernel is.
Compiled compileFor(int width, int height, const std::string& text) {
  ir::Module module = parseKernels(text);
  module.kernels[0].groupWidth = width;
  module.kernels[0].groupSize = width * height;
  return OnEachTarget::compile(std::move(module));
}

bool waits(const Compiled& compiled) {
  return compiled.program().source().find("call void %warp_") != std::string::npos ||
         compiled.program().source().find("call void %barrier") != std::string::npos;
}

std::string treeFrom(std::string_view half) {
  return groupKernel(fmt::format(R"(
  %own: i32 = load @data %g
  store @tile %t, %own
  loop ^tree {} (%stride: i32) {{
    barrier
    %done: bool = le %stride, i32 0
    if ^end %done {{ break ^tree }} else {{ break ^end }}
    %adds: bool = lt %x, %stride
    if ^add %adds {{
      %far: i32 = add %t, %stride
      %a: i32 = load @tile %t
      %b: i32 = load @tile %far
      %sum: i32 = add %a, %b
      store @tile %t, %sum
      break ^add
    }} else {{ break ^add }}
    %next: i32 = shr %stride, i32 1
    continue ^tree %next
  }}
  %total: i32 = load @tile i32 0
  store @data %g, %total)",
                                 half));
}

TEST_P(Groups, ATreeRunsOnlyTheThreadsThatAdd) {
  const Compiled unrolled = compileFor(128, 1, treeFrom("i32 64"));
  EXPECT_EQ(unrolled.program().source().find("masked.store"), std::string::npos) << "a store has a mask";
  for (const Compiled& compiled : {unrolled, compile(treeFrom("%n"))}) {
    const std::vector<int> data = runGroups(compiled, 3, 128, 1, 64);
    for (int g = 0; g < 384; ++g) ASSERT_EQ(data[g], (g / 128 * 128 * 128) + (127 * 64));
  }
}

// Every thread would keep a copy of the array, which is too long for that, and read the same count from the tile.
TEST_P(Groups, WhatAllThreadsDoAlikeIsDoneOnce) {
  const Compiled compiled = compile("memory @sums private i32 length 300\n" + groupKernel(R"(
  clear @sums
  store @tile %t, %g
  barrier
  %count: i32 = load @tile i32 2
  loop ^rounds i32 0 (%round: i32) {
    %done: bool = ge %round, %count
    if ^end %done { break ^rounds } else { break ^end }
    %fits: bool = ult %round, %n
    check #0 %fits, %round, %n
    barrier
    %product: i32 = mul %t, %round
    store @tile %t, %product
    barrier
    %term: i32 = load @tile i32 3
    store @sums %round, %term
    %next: i32 = add %round, i32 1
    continue ^rounds %next
  }
  %mine: i32 = load @sums %t
  store @data %g, %mine)"));
  EXPECT_FALSE(waits(compiled));
  std::vector<int> data = runGroups(compiled, 3, 20, 1, 300);
  for (int g = 0; g < 60; ++g) ASSERT_EQ(data[g], g % 20 < (g / 20 * 20) + 2 ? 3 * (g % 20) : 0) << g;
  const auto fault = compiled.run({{60, 1, 1}, runtime::Extent{20, 1, 1}, {data}, {10}});
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->site, fault->first, fault->second), std::tuple(0, 10, 10));
}

TEST_P(Groups, ACheckOfAllThreadsComesAfterTheFirstThreadsOwnAndBeforeTheOthers) {
  const Compiled compiled = compile(groupKernel(R"(
  barrier
  %fine: bool = ne %t, %n
  check #2 %fine, %t, %n
  %small: bool = lt %n, i32 0
  check #0 %small, %n, i32 0
  barrier)"));
  std::vector<int> data(20);
  for (const auto& [thread, site] : {std::pair{0, 2}, {5, 0}}) {
    const auto fault = compiled.run({{20, 1, 1}, runtime::Extent{20, 1, 1}, {data}, {thread}});
    ASSERT_TRUE(fault);
    EXPECT_EQ(fault->site, site);
  }
}

TEST_P(Groups, AWarpThatIsOneVectorShufflesWithoutWaiting) {
  const Compiled compiled = compileFor(64, 2, groupKernel(R"(
  %secondWarp: i32 = and %t, i32 32
  %skips: bool = ne %secondWarp, i32 0
  %a: i32 = if ^some %skips { break ^some %g } else {
    %swapped: i32 = shuffle_xor %g, i32 9
    break ^some %swapped
  }
  store @tile %t, %a
  barrier
  %kept: i32 = load @tile %t
  %wide: f64 = convert %kept
  %b: f64 = shuffle_down %wide, i32 11
  %c: i32 = convert %b
  %lane: i32 = mul %t, i32 3
  %d: i32 = shuffle %c, %lane
  %e: i32 = shuffle %g, %n
  %f: i32 = shl %e, i32 10
  %both: i32 = or %d, %f
  store @data %g, %both)"));
  EXPECT_FALSE(waits(compiled));
  const std::vector<int> data = runGroups(compiled, 2, 64, 2, 5);
  for (int g = 0; g < 256; ++g) {
    const int lane = 3 * g % 32;
    const int source = (g / 32 * 32) + (lane + 11 < 32 ? lane + 11 : lane);
    ASSERT_EQ(data[g], (g % 64 >= 32 ? source : source ^ 9) | (((g / 32 * 32) + 5) << 10)) << g;
  }
}

TEST(GroupLimits, AnOversizedGroupIsRefused) {
  try {
    runGroups(Compiled(parseKernels(groupKernel(""))), 1, 64, 32);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::InvalidArgument);
    EXPECT_STREQ(error.what(), "The local work size is 64 x 32 x 1, but a group has from 1 to 1024 threads.");
  }
}

}  // namespace
}  // namespace tornado::cpu::testing
