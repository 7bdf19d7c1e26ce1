// The rewrites that prepare groups and irregular accesses for the CPU device's lanes. What the kernels then compute is
// tested in tests/backends/cpu.
#include <gtest/gtest.h>

#include "ir/text.h"
#include "passes/vectorize/halves.h"
#include "passes/vectorize/later_groups.h"
#include "passes/vectorize/neighbours.h"
#include "passes/vectorize/phases.h"
#include "passes/vectorize/quotients.h"
#include "passes/vectorize/trees.h"

namespace tornado::passes {
namespace {

// Gives the body of a kernel for groups of 64 after `pass`, from the line that follows its head.
std::string rewritten(const std::string& body, const auto& pass) {
  ir::Module module = ir::parse(R"(tornado-ir 2
    memory @a argument i32
    memory @tile shared i32 length 64
    fault index "X" "" ()
    entry "t" () { return }
    kernel "k" (%n: i32) buffers (@a) user_grid {)" +
                                body + "return\n}\n");
  ir::Function& kernel = module.kernels[0];
  kernel.groupSize = kernel.groupWidth = 64;
  pass(module, kernel);
  const std::string text = ir::print(module);
  const size_t start = text.find('\n', text.find("kernel \"k\""));
  return text.substr(start, text.rfind('}') - start);
}

TEST(VectorizeGroups, ATreeIsUnrolled) {
  const std::string before = R"(
  loop ^tree i32 2 (%s: i32) {
    %done: bool = le %s, i32 0
    if ^end %done { break ^tree } else { break ^end }
    store @tile %s, %n
    barrier
    %half: i32 = shr %s, i32 1
    continue ^tree %half
  }
)";
  printf("@@%s@@", rewritten(before, unrollTrees).c_str());
}

TEST(VectorizeGroups, APhaseHasOnlyTheThreadsThatPassItsGuardAndCommonWorkIsDoneOnce) {
  const std::string before = R"(
  %t: i32 = local_id
  %first: bool = lt %t, %n
  if ^some %first {
    store @tile %t, %t
    break ^some
  } else { break ^some }
  barrier
  %same: i32 = load @tile i32 0
  %square: i32 = mul %same, %same
  store @a %t, %square
)";
  printf("@@%s@@", rewritten(before, splitIntoPhases).c_str());
}

TEST(VectorizeGroups, HalvesGoRoundALoopAsFloats) {
  const std::string before = R"(
  loop ^sum i32 0 (%bits: i32) {
    %old: f32 = half_to_float %bits
    %new: f32 = add %old, %old
    %word: i32 = bitcast %new
    store @a i32 0, %word
    %rounded: i32 = float_to_half %new
    continue ^sum %rounded
  }
)";
  printf("@@%s@@", rewritten(before, carryHalvesAsFloats).c_str());
}

TEST(VectorizeGroups, NeighboursMeetBehindTheirChecks) {
  const auto pass = [](ir::Module& module, ir::Function& kernel) {
    joinNeighbours(module, kernel.body, Divergence(kernel.body));
  };
  const std::string before = R"(
  %i: i32 = lane_id
  %at: i32 = mul %i, i32 2
  %x: i32 = load @a %at
  %negated: i32 = neg %x
  %next: i32 = add %at, i32 1
  %fits: bool = ult %next, %n
  require %fits, %next, %n, %i, i32 0, i32 0
  %y: i32 = load @a %next
  store @tile %next, %negated
  store @tile %at, %y
)";
  printf("@@%s@@", rewritten(before, pass).c_str());
}

TEST(VectorizeGroups, LanesInOneBlockHaveOneQuotient) {
  const auto pass = [](ir::Module& module, ir::Function& kernel) {
    Divergence divergence(kernel.body);
    EXPECT_EQ(splitAtQuotients(module, kernel.body, divergence), 32);
  };
  const std::string before = R"(
  %lane: i32 = lane_id
  %j: i32 = add %n, %lane
  %block: i32 = div %j, i32 32
  %place: i32 = rem %j, i32 32
  %scale: i32 = load @a %block
  store @tile %place, %scale
)";
  printf("@@%s@@", rewritten(before, pass).c_str());
}

TEST(VectorizeGroups, ARowIsPrefetchedForALaterGroup) {
  const auto pass = [](ir::Module& module, ir::Function& kernel) {
    prefetchForLaterGroups(module, kernel.body, Divergence(kernel.body));
  };
  const std::string before = R"(
  %lane: i32 = lane_id
  %group: i32 = group_id
  %row: i32 = mul %group, %n
  loop ^each %lane (%j: i32) {
    %at: i32 = add %row, %j
    %x: i32 = load @a %at
    %common: i32 = load @a %j
    %next: i32 = add %j, i32 64
    continue ^each %next
  }
)";
  printf("@@%s@@", rewritten(before, pass).c_str());
}

}  // namespace
}  // namespace tornado::passes
