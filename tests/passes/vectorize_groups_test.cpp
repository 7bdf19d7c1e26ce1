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

// Makes the kernel the program of one lane, whose ops the parser does not take.
Divergence asLanes(ir::Function& kernel) {
  ir::walk(kernel.body, [](ir::Op& op) {
    if (op.code == ir::Opcode::LocalId) op.become(ir::Opcode::LaneId);
    if (op.code == ir::Opcode::Check) op.become(ir::Opcode::Require);
  });
  return Divergence(kernel.body);
}

TEST(VectorizeGroups, ATreeIsUnrolled) {
  const std::string before = R"(
  loop ^tree i32 2 (%s: i32) {
    %done: bool = le %s, i32 0
    if ^end %done { break ^tree } else { break ^end }
    store @a %s, %n
    barrier
    %half: i32 = shr %s, i32 1
    continue ^tree %half
  }
)";
  EXPECT_EQ(rewritten(before, unrollTrees), R"(
  store @a i32 2, %n
  barrier
  store @a i32 1, %n
  barrier
  return
)");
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
  EXPECT_EQ(rewritten(before, splitIntoPhases), R"(
  block ^0 {
    parallel ^1 [axis=2] i32 1 (%local_z: i32) {
      parallel ^2 [axis=1] i32 1 (%local_y: i32) {
        %0: i32 = add %local_z, %local_y
        %1: i32 = mul %0, i32 64
        %2: i32 = min %n, i32 64
        parallel ^3 %2 (%local_x: i32) {
          block ^4 {
            store @tile %local_x, %local_x
            break ^4
          }
          continue ^3
        }
        continue ^2
      }
      continue ^1
    }
    break ^0
  }
  %same: i32 = load @tile i32 0
  %square: i32 = mul %same, %same
  block ^5 {
    parallel ^6 [axis=2] i32 1 (%local_z.1: i32) {
      parallel ^7 [axis=1] i32 1 (%local_y.1: i32) {
        %3: i32 = add %local_z.1, %local_y.1
        %4: i32 = mul %3, i32 64
        parallel ^8 i32 64 (%local_x.1: i32) {
          %5: i32 = add %4, %local_x.1
          store @a %local_x.1, %square
          continue ^8
        }
        continue ^7
      }
      continue ^6
    }
    break ^5
  }
  return
)");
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
  EXPECT_EQ(rewritten(before, carryHalvesAsFloats), R"(
  loop ^0 f32 0 (%bits: f32) {
    %new: f32 = add %bits, %bits
    %word: i32 = bitcast %new
    store @a i32 0, %word
    %rounded: i32 = float_to_half %new
    %0: f32 = half_to_float %rounded
    continue ^0 %0
  }
  return
)");
}

TEST(VectorizeGroups, NeighboursMeetBehindTheirChecks) {
  const auto pass = [](ir::Module& module, ir::Function& kernel) {
    joinNeighbours(module, kernel.body, asLanes(kernel));
  };
  const std::string before = R"(
  %i: i32 = local_id
  %at: i32 = mul %i, i32 2
  %x: i32 = load @a %at
  %negated: i32 = neg %x
  %next: i32 = add %at, i32 1
  %fits: bool = ult %next, %n
  check %fits, %next, %n
  %y: i32 = load @a %next
  store @tile %next, %negated
  store @tile %at, %y
)";
  EXPECT_EQ(rewritten(before, pass), R"(
  %i: i32 = lane_id
  %at: i32 = mul %i, i32 2
  %next: i32 = add %at, i32 1
  %fits: bool = ult %next, %n
  require %fits, %next, %n
  %x: i32, %y: i32 = load @a %at
  %negated: i32 = neg %x
  store @tile %at, %y, %negated
  return
)");
}

TEST(VectorizeGroups, LanesInOneBlockHaveOneQuotient) {
  const auto pass = [](ir::Module& module, ir::Function& kernel) {
    Divergence divergence = asLanes(kernel);
    EXPECT_EQ(splitAtQuotients(module, kernel.body, divergence), 32);
  };
  const std::string before = R"(
  %lane: i32 = local_id
  %j: i32 = add %n, %lane
  %block: i32 = div %j, i32 32
  %place: i32 = rem %j, i32 32
  %scale: i32 = load @a %block
  store @tile %place, %scale
)";
  EXPECT_EQ(rewritten(before, pass), R"(
  %lane: i32 = lane_id
  %j: i32 = add %n, %lane
  %0: i32 = lane_id
  %1: i32 = sub %j, %0
  %2: i32 = lane_count
  %3: i32 = sub %2, i32 1
  %4: i32 = and %1, i32 31
  %5: i32 = sub i32 2147483647, %3
  %6: bool = ult %1, %5
  %7: i32 = add %4, %3
  %8: bool = lt %7, i32 32
  %9: bool = and %6, %8
  if ^0 [chooses_version] %9 {
    %block: i32 = shr %1, i32 5
    %place: i32 = add %4, %0
    %scale: i32 = load @a %block
    store @tile %place, %scale
    break ^0
  } else {
    %block.1: i32 = div %j, i32 32
    %place.1: i32 = rem %j, i32 32
    %scale.1: i32 = load @a %block.1
    store @tile %place.1, %scale.1
    break ^0
  }
  return
)");
}

TEST(VectorizeGroups, ARowIsPrefetchedForALaterGroup) {
  const auto pass = [](ir::Module& module, ir::Function& kernel) {
    prefetchForLaterGroups(module, kernel.body, asLanes(kernel));
  };
  const std::string before = R"(
  %lane: i32 = local_id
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
  EXPECT_EQ(rewritten(before, pass), R"(
  %lane: i32 = lane_id
  %group: i32 = group_id
  %row: i32 = mul %group, %n
  loop ^0 %lane (%j: i32) {
    %at: i32 = add %row, %j
    %x: i32 = load @a %at
    %0: i32 = add %group, i32 4
    %1: i32 = mul %0, %n
    %2: i32 = add %1, %j
    prefetch @a %2
    %common: i32 = load @a %j
    %next: i32 = add %j, i32 64
    continue ^0 %next
  }
  return
)");
}

}  // namespace
}  // namespace tornado::passes
