// The shape of what the passes produce. What the kernels compute is tested from Java, on every device.
#include "passes/pipeline/pipeline.h"

#include <gtest/gtest.h>

#include "ir/text.h"
#include "passes/analysis/access.h"
#include "passes/legalize/print_log.h"
#include "passes/legalize/wide_access.h"

namespace tornado::passes {
namespace {

using enum ir::Opcode;

// A task with one @Parallel loop, in the form that the front end gives it, lowered to its general kernels.
class Lowered {
 public:
  explicit Lowered(const std::string& body, const std::string& before = "", bool checks = true)
      : module(ir::parse(R"(tornado-ir 1
        memory @a argument f32
        memory @b argument f32
        memory @sum argument f32 reduction
        memory @own private f32 length 4
        fault index "X" "" ()
        message out "%d" (I)
        entry "t" (%n: i32, %m: i32) {
        )" + before + R"(
          block ^exit {
            loop ^l marked i32 0 (%i: i32) {
              %done: bool = ge %i, %n
              if ^t %done { break ^exit } else { break ^t }
              )" + body + R"(
              %next: i32 = add %i, i32 1
              continue ^l %next
            }
            unreachable
          }
          return
        })")),
        warnings(lower(module, {.checks = checks, .observer = {.verifiesEachPass = true}, .specialize = false})) {}

  int count(ir::Opcode code) const {
    int total = 0;
    for (const ir::Function& kernel : module.kernels) {
      ir::walk(kernel.body, [&](const ir::Op& op) { total += op.code == code ? 1 : 0; });
    }
    return total;
  }

  ir::Module module;
  std::vector<std::string> warnings;
};

constexpr const char* kCheckedCopy = R"(%inA: bool = ult %i, %n
    check %inA, %i, %n
    %x: f32 = load @a %i
    %inB: bool = ult %i, %m
    check %inB, %i, %m
    store @b %i, %x)";

TEST(Pipeline, RemovesOnlyTheCheckThatTheLoopBoundProves) {
  const Lowered task(kCheckedCopy);
  EXPECT_TRUE(task.warnings.empty());
  EXPECT_EQ(task.count(Parallel), 1);
  EXPECT_EQ(task.count(Check), 1);
  EXPECT_EQ(Lowered(kCheckedCopy, "", false).count(Check), 0);
}

TEST(Pipeline, KnowsWhenAnOutputNeedsNoUpload) {
  const Lowered task(kCheckedCopy);
  const std::vector<Access> accesses = analyzeAccess(task.module);
  EXPECT_TRUE(accesses[0].read && !accesses[0].written);
  EXPECT_EQ(accesses[1].overwrittenUpTo, task.module.entry.parameters[0]);
  const Lowered sometimes(R"(%c: bool = lt %i, %m
    if ^s %c {
      store @b %i, f32 1
      break ^s
    } else { break ^s })");
  EXPECT_EQ(analyzeAccess(sometimes.module)[1].overwrittenUpTo, nullptr);
}

TEST(Pipeline, KeepsTheOrderOfALoopThatReadsItsNeighbour) {
  const Lowered task("%j: i32 = sub %i, i32 1\n%x: f32 = load @a %j\nstore @a %i, %x");
  EXPECT_EQ(task.count(Parallel), 0);
  ASSERT_EQ(task.warnings.size(), 1U);
  EXPECT_NE(task.warnings[0].find("runs in order, because what one iteration writes to a"), std::string::npos);
}

TEST(Pipeline, ReductionIsAPlainLoopAndThenTwoKernelsWithShuffles) {
  Lowered task("%x: f32 = load @a %i\n%s: f32 = load @sum i32 0\n%t: f32 = add %s, %x\nstore @sum i32 0, %t");
  EXPECT_TRUE(task.warnings.empty());
  EXPECT_EQ(task.count(Parallel), 1);
  EXPECT_EQ(task.count(Reduce), 1);
  EXPECT_TRUE(analyzeAccess(task.module)[2].read);
  tune(task.module, {.observer = {.verifiesEachPass = true}, .specialize = false});
  EXPECT_EQ(task.module.kernels.size(), 2U);
  EXPECT_EQ(task.count(ShuffleDown), 10);
  EXPECT_EQ(task.count(Barrier), 2);
  EXPECT_EQ(task.count(AtomicAdd), 0);
}

TEST(Pipeline, ArrayIsPrivateAsScratchAndABufferBetweenPhases) {
  const std::string use = "%x: f32 = load @own i32 1\nstore @b %i, %x";
  const Lowered scratch("%y: f32 = load @a %i\nstore @own i32 1, %y\n" + use, "clear @own");
  EXPECT_EQ(scratch.module.kernels.size(), 1U);
  EXPECT_EQ(scratch.module.kernels[0].buffers.size(), 2U);
  const Lowered table(use, "clear @own\nstore @own %m, f32 2");
  EXPECT_EQ(table.module.kernels.size(), 2U);
  EXPECT_EQ(table.module.memories[3].space, ir::Space::Temporary);
}

TEST(WideAccess, JoinsOnlyAlignedRuns) {
  const auto loadsAfterWidening = [](int stride) {
    Lowered task("%j: i32 = mul %i, i32 " + std::to_string(stride) + R"(
      %k: i32 = add %j, i32 1
      %x: f32 = load @a %j
      %y: f32 = load @a %k
      %z: f32 = add %x, %y
      store @b %i, %z)");
    widenAccesses(task.module);
    return task.count(Load);
  };
  EXPECT_EQ(loadsAfterWidening(2), 1);
  EXPECT_EQ(loadsAfterWidening(3), 2);
}

TEST(PrintLog, IsReadInIterationOrderUpToWhatFits) {
  const Lowered task("print %i");
  const PrintedOutput output = decodePrintLog(task.module, {{15, 0, 9, 0, 0, 90, 0, 2, 0, 0, 20, 0, 5}});
  EXPECT_TRUE(output.overflowed);
  ASSERT_EQ(output.records.size(), 2U);
  EXPECT_EQ(output.records[0].values, std::vector<ir::Bits>{20});
  EXPECT_EQ(output.records[1].values, std::vector<ir::Bits>{90});
}

}  // namespace
}  // namespace tornado::passes
