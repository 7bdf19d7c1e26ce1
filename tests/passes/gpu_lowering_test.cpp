// What faults, parallel loops and atomics become on a GPU. What the kernels then do is tested from Java.
#include <gtest/gtest.h>

#include <functional>

#include "passes/legalize/atomics.h"
#include "passes/legalize/faults.h"
#include "passes/legalize/parallel_loops.h"
#include "schedule_fixture.h"

namespace tornado::passes {
namespace {

using ir::Target;

constexpr Target kCudaC{.backend = Target::Backend::Cuda};
constexpr Target kPtx{.backend = Target::Backend::Cuda, .emitsPtx = true};
constexpr Target kOpenCl{.backend = Target::Backend::OpenCl};
constexpr Target kModestOpenCl{.backend = Target::Backend::OpenCl, .hasWideAtomics = false};

class Lowered {
 public:
  // `head` is the kernel's from its buffers on.
  Lowered(const std::string& head, const std::string& body, const std::function<void(ir::Module&)>& pass) {
    ir::Module module = ir::parse(fmt::format(R"(tornado-ir 2
        memory @a argument f32
        memory @bytes argument i8
        memory @longs argument i64
        memory @log temporary i64 length 64 print_log
        memory @flag temporary i32 length 1
        fault index "X" "" ()
        entry "t" () {{
          return
        }}
        kernel "t" (%m: i32, %n: i32, %ok: bool, %x: f32) {} {{
          {}
          return
        }})",
                                              head, body));
    module.memories.back().name = "fault flag";
    pass(module);
    ir::verify(module, "the test");
    text_ = ir::print(module);
  }

  std::string kernel() const { return bodyAfter("\nkernel "); }
  std::string routine(const std::string& name) const { return bodyAfter("\nroutine \"" + name + '"'); }
  bool has(const std::string& text) const { return text_.find(text) != std::string::npos; }

 private:
  std::string bodyAfter(const std::string& head) const {
    const size_t found = text_.find(head);
    if (found == std::string::npos) return "none";
    const size_t start = text_.find('\n', found + 1);
    return linesOf(text_.substr(start, text_.find("\n}", start) - start));
  }

  std::string text_;
};

Lowered faults(const Target& target, const std::string& head, const std::string& body) {
  return {head, body, [&](ir::Module& module) { lowerFaults(module, target); }};
}

Lowered atomics(const Target& target, const std::string& body) {
  return {"buffers (@a, @bytes, @longs, @log) loops 0", body,
          [&](ir::Module& module) { lowerAtomics(module, target); }};
}

constexpr const char* kCheckedLoop = R"(
    parallel ^p %n (%i: i32) {
      %0: bool = ult %i, %m
      check %0, %i, %m
      continue ^p
    })";

TEST(Faults, FailedCheckRecordsItsIterationAndReturns) {
  const Lowered lowered = faults(kPtx, "buffers () loops 1", kCheckedLoop);
  EXPECT_EQ(lowered.kernel(), linesOf(R"(
    %0: i32 = launch_number
    parallel ^0 %n (%i: i32) {
      %1: bool = ult %i, %m
      %2: bool = not %1
      if ^1 [rare] %2 {
        call @fault_record %0, i32 0, %i, %m, %i
        return
      } else {
        break ^1
      }
      continue ^0
    }
    return)"));
  EXPECT_EQ(lowered.routine("fault"), linesOf(R"(
    %seen: i32 = load_volatile [words] @fault_record i32 0
    %0: bool = eq %seen, i32 0
    %owner: i32 = if ^0 %0 {
      %found: i32 = atomic_cas [words] @fault_record i32 0, i32 0, %launch
      break ^0 %found
    } else {
      break ^0 %seen
    }
    %1: bool = ne %owner, i32 0
    %2: bool = ne %owner, %launch
    %3: bool = and %1, %2
    if ^1 %3 {
      return
    } else {
      break ^1
    }
    %rank: i32 = xor %order, i32 -2147483648
    %4: i32 = load_volatile [words] @fault_record i32 3
    %5: bool = gt %rank, %4
    if ^2 %5 {
      return
    } else {
      break ^2
    }
    %6: i64 = convert %rank
    %upper: i64 = shl %6, i32 32
    %7: i64 = convert %site
    %8: i64 = and %7, i64 4294967295
    %9: i64 = or %upper, %8
    reduce [with=min] @fault_record i32 1, %9
    %10: i64 = convert %first
    %11: i64 = and %10, i64 4294967295
    %12: i64 = or %upper, %11
    reduce [with=min] @fault_record i32 2, %12
    %13: i64 = convert %second
    %14: i64 = and %13, i64 4294967295
    %15: i64 = or %upper, %14
    reduce [with=min] @fault_record i32 3, %15
    return)"));
}

TEST(Faults, WithoutAtomicsOnLongsTheFirstInTimeIsKept) {
  EXPECT_EQ(faults(kModestOpenCl, "buffers () loops 1", kCheckedLoop).routine("fault"), linesOf(R"(
    %owner: i32 = atomic_cas [words] @fault_record i32 0, i32 0, %launch
    %0: bool = ne %owner, i32 0
    if ^0 %0 {
      return
    } else {
      break ^0
    }
    %1: i64 = convert %site
    store @fault_record i32 1, %1
    %2: i64 = convert %first
    store @fault_record i32 2, %2
    %3: i64 = convert %second
    store @fault_record i32 3, %3
    return)"));
}

TEST(Faults, OrderInANestTakesTheOuterCount) {
  const Lowered lowered = faults(kPtx, "buffers () loops 2", R"(
      parallel ^rows [axis=1] %m (%i: i32) {
        check %ok, i32 1, i32 2
        parallel ^columns %n (%j: i32) {
          check %ok, i32 3, i32 4
          continue ^columns
        }
        continue ^rows
      })");
  EXPECT_TRUE(lowered.has(" %i, %m, i32 0\n"));
  EXPECT_TRUE(lowered.has(" %i, %m, %j\n"));
  EXPECT_EQ(lowered.routine("order_2d"), linesOf(R"(
    %0: i32 = div [positive_divisor] i32 2147483647, %outers
    %even: i32 = mul %0, i32 2
    %1: i32 = mul %even, %outers
    %2: i32 = sub i32 -1, %1
    %3: bool = ult %2, %outers
    %4: i32 = select %3, i32 0, i32 1
    %outer_stride: i32 = add %even, %4
    %5: i32 = mul %outer, %outer_stride
    %6: i32 = add %5, %inner
    return %6)"));
}

TEST(Faults, KernelThatCannotFaultOnlyHeedsTheQueuesFlag) {
  EXPECT_EQ(faults(kPtx, "buffers (@flag) loops 0", "").kernel(), linesOf(R"(
    %0: i32 = load @fault_flag i32 0
    %1: bool = ne %0, i32 0
    if ^0 [rare] %1 {
      return
    } else {
      break ^0
    }
    return)"));
}

TEST(Faults, InCudaCAnInnerRoutineRecordsAndRaisesTheQueuesFlag) {
  const Lowered lowered = faults(kCudaC, "buffers (@flag) user_grid", "check %ok, %m, %n");
  EXPECT_EQ(lowered.kernel(), linesOf(R"(
    %0: i32 = launch_number
    %failed_launch: i32 = load @fault_flag i32 0
    %1: bool = ne %failed_launch, i32 0
    %2: bool = ne %failed_launch, %0
    %3: bool = and %1, %2
    if ^0 [rare] %3 {
      return
    } else {
      break ^0
    }
    %4: bool = not %ok
    if ^1 [rare] %4 {
      call [routine=2] i32 0, %m, %n
      return
    } else {
      break ^1
    }
    return)"));
  EXPECT_EQ(lowered.routine("fail"), linesOf(R"(
    %0: i32 = launch_number
    %1: i32 = call
    call [routine=1] @fault_record %0, %site, %first, %second, %1
    store @fault_flag i32 0, %0
    return)"));
}

TEST(Faults, ThrowNeedsNoTestAndEndsItsRegion) {
  const Lowered lowered = faults(kPtx, "buffers (@a) loops 0", R"(
      if ^t %ok {
        check false, %m, %n
        store @a %m, %x
        break ^t
      } else {
        break ^t
      })");
  EXPECT_EQ(lowered.kernel(), linesOf(R"(
    %0: i32 = launch_number
    if ^0 [rare] %ok {
      call @fault_record %0, i32 0, %m, %n, i32 0
      return
    } else {
      break ^0
    }
    return)"));
}

TEST(Faults, CheckThatOnlyReportsLetsItsThreadGoOn) {
  EXPECT_EQ(faults(kOpenCl, "buffers () user_grid", "check [only_reports] false, %m, %n\nbarrier").kernel(), linesOf(R"(
    %0: i32 = launch_number
    %1: i32 = call
    call [routine=1] @fault_record %0, i32 0, %m, %n, %1
    barrier
    return)"));
}

TEST(Faults, MissingLaneComesLastInTheOrder) {
  EXPECT_TRUE(faults(kPtx, "buffers () user_grid", "check_warp %ok").has(", i32 0, i32 0, i32 0, i32 -1\n"));
}

TEST(GroupFlags, BarriersAfterACheckTakeTheFlagsInTurn) {
  const Lowered lowered = faults(kCudaC, "buffers () user_grid", R"(
      barrier
      check %ok, %m, %n
      barrier
      check %ok, %n, %m
      barrier)");
  EXPECT_EQ(lowered.kernel(), linesOf(R"(
    %0: i32 = launch_number
    %1: i32 = local_id
    %2: i32 = local_id [axis=1]
    %3: i32 = add [no_overflow] %1, %2
    %4: i32 = local_id [axis=2]
    %5: i32 = add [no_overflow] %3, %4
    %6: bool = eq %5, i32 0
    if ^0 %6 {
      store_volatile @group_faulted i32 0, i32 0
      store_volatile @group_faulted i32 1, i32 0
      break ^0
    } else {
      break ^0
    }
    barrier
    %7: bool = not %ok
    if ^1 [rare] %7 {
      call [routine=2] i32 0, %m, %n, i32 0
      return
    } else {
      break ^1
    }
    barrier
    %8: i32 = load_volatile @group_faulted i32 0
    %9: bool = ne %8, i32 0
    if ^2 [rare] %9 {
      return
    } else {
      break ^2
    }
    %10: bool = not %ok
    if ^3 [rare] %10 {
      call [routine=2] i32 0, %n, %m, i32 1
      return
    } else {
      break ^3
    }
    barrier
    %11: i32 = load_volatile @group_faulted i32 1
    %12: bool = ne %11, i32 0
    if ^4 [rare] %12 {
      return
    } else {
      break ^4
    }
    return)"));
  EXPECT_EQ(lowered.routine("fail"), linesOf(R"(
    %0: i32 = launch_number
    store_volatile @group_faulted %phase, i32 1
    fence
    %1: i32 = call
    call [routine=1] @fault_record %0, %site, %first, %second, %1
    return)"));
}

TEST(GroupFlags, AreNotNeededIfNoBarrierFollowsACheck) {
  EXPECT_FALSE(faults(kPtx, "buffers () user_grid", "barrier\ncheck %ok, %m, %n").has("faulted"));
}

std::string loopWith(const std::string& barriers) {
  return "loop ^l {\nif ^t %ok { break ^l } else { break ^t }\ncheck %ok, %m, %n\n" + barriers +
         "continue ^l\n}\ncheck %ok, %n, %m";
}

TEST(GroupFlags, OnlyALoopWithAnOddNumberOfBarriersCarriesThePhase) {
  EXPECT_EQ(faults(kCudaC, "buffers () user_grid", loopWith("barrier\n")).kernel(), linesOf(R"(
    %0: i32 = launch_number
    %1: i32 = local_id
    %2: i32 = local_id [axis=1]
    %3: i32 = add [no_overflow] %1, %2
    %4: i32 = local_id [axis=2]
    %5: i32 = add [no_overflow] %3, %4
    %6: bool = eq %5, i32 0
    if ^0 %6 {
      store_volatile @group_faulted i32 0, i32 0
      store_volatile @group_faulted i32 1, i32 0
      break ^0
    } else {
      break ^0
    }
    barrier
    %phase: i32 = loop ^1 i32 0 (%phase.1: i32) {
      if ^2 %ok {
        break ^1 %phase.1
      } else {
        break ^2
      }
      %7: bool = not %ok
      if ^3 [rare] %7 {
        call [routine=2] i32 0, %m, %n, %phase.1
        return
      } else {
        break ^3
      }
      barrier
      %8: i32 = load_volatile @group_faulted %phase.1
      %9: bool = ne %8, i32 0
      if ^4 [rare] %9 {
        return
      } else {
        break ^4
      }
      %phase.2: i32 = xor %phase.1, i32 1
      continue ^1 %phase.2
    }
    %10: bool = not %ok
    if ^5 [rare] %10 {
      call [routine=2] i32 0, %n, %m, %phase
      return
    } else {
      break ^5
    }
    return)"));
  const std::string even = faults(kCudaC, "buffers () user_grid", loopWith("barrier\nbarrier\n")).kernel();
  EXPECT_EQ(even.find("%phase"), std::string::npos) << even;
}

TEST(ParallelLoops, ThreadsStrideWithAnUnsignedTest) {
  const Lowered lowered("buffers (@a) loops 1", R"(
      parallel ^p %n (%i: i32) {
        if ^t %ok { continue ^p } else { break ^t }
        store @a %i, %x
        continue ^p
      })",
                        lowerParallelLoops);
  EXPECT_EQ(lowered.kernel(), linesOf(R"(
    %0: i32 = max %n, i32 0
    %1: i32 = group_count
    %2: i32 = group_size
    %3: i32 = mul %1, %2
    %4: i32 = group_id
    %5: i32 = group_size
    %6: i32 = mul [no_overflow] %4, %5
    %7: i32 = local_id
    %8: i32 = add [no_overflow] %6, %7
    loop ^0 %8 (%i: i32) {
      %9: bool = ult %i, %0
      %10: bool = not %9
      if ^1 %10 {
        break ^0
      } else {
        break ^1
      }
      if ^2 %ok {
        %11: i32 = add %i, %3
        continue ^0 %11
      } else {
        break ^2
      }
      store @a %i, %x
      %12: i32 = add %i, %3
      continue ^0 %12
    }
    return)"));
}

TEST(ParallelLoops, ThreadForEachIterationNeedsNoLoop) {
  const std::string loop = R"(
      parallel ^p %n (%i: i32) {
        if ^t %ok { continue ^p } else { break ^t }
        store @a %i, %x
        continue ^p
      })";
  EXPECT_EQ(Lowered("buffers (@a) loops 1 width 32", loop, lowerParallelLoops).kernel(), linesOf(R"(
    %0: i32 = group_id
    %1: i32 = group_size
    %2: i32 = mul [no_overflow] %0, %1
    %3: i32 = local_id
    %i: i32 = add [no_overflow] %2, %3
    %4: bool = ge %i, %n
    if ^0 %4 {
      return
    } else {
      break ^0
    }
    if ^1 %ok {
      return
    } else {
      break ^1
    }
    store @a %i, %x
    return)"));
  EXPECT_FALSE(Lowered("buffers (@a) loops 1 size 32 width 32", loop, lowerParallelLoops).has("ge %i, %n"));
}

TEST(Atomics, ByteIsUpdatedThroughItsWord) {
  const Lowered lowered =
      atomics(kPtx, "%old: i32 = atomic_add @bytes %m, %n\n%again: i32 = atomic_add @bytes %n, %old");
  EXPECT_EQ(lowered.kernel(), linesOf(R"(
    %old: i32 = call @bytes %m, %n
    %again: i32 = call @bytes %n, %old
    return)"));
  EXPECT_EQ(lowered.routine("atomic_add_i8"), linesOf(R"(
    %word: i32 = shr %index, i32 2
    %0: i32 = and %index, i32 3
    %shift: i32 = mul [no_overflow] %0, i32 8
    %1: i32 = load_volatile [words] @cells %word
    loop ^0 %1 (%seen: i32) {
      %2: i32 = shr %seen, %shift
      %old: i32 = to_byte %2
      %3: i32 = add %old, %value
      %4: i32 = xor %old, %3
      %5: i32 = and %4, i32 255
      %6: i32 = shl %5, %shift
      %wanted: i32 = xor %seen, %6
      %7: bool = eq %wanted, %seen
      if ^1 %7 {
        return %old
      } else {
        break ^1
      }
      %found: i32 = atomic_cas [words] @cells %word, %seen, %wanted
      %8: bool = eq %found, %seen
      if ^2 %8 {
        return %old
      } else {
        break ^2
      }
      continue ^0 %found
    }
    unreachable)"));
}

TEST(Atomics, CudaAddsFloatsInHardwareUnlessTheAddendIsTiny) {
  const Lowered lowered = atomics(kPtx, R"(
      %0: f32 = atomic_add @a %m, %x
      %1: f32 = atomic_add @a %m, f32 1
      %2: f32 = atomic_add @a %m, f32 0x00000001)");
  EXPECT_EQ(lowered.kernel(), linesOf(R"(
    %0: f32 = call @a %m, %x
    %1: f32 = atomic_add [may_flush] @a %m, f32 1
    %2: f32 = call @a %m, f32 1e-45
    return)"));
  EXPECT_EQ(lowered.routine("atomic_add_f32"), linesOf(R"(
    %0: f32 = abs %value
    %1: bool = lt %0, f32 1e-30
    %2: bool = not %1
    if ^0 %2 {
      %before: f32 = atomic_add [may_flush] @cells %index, %value
      return %before
    } else {
      break ^0
    }
    %3: i32 = load_volatile [words] @cells %index
    loop ^1 %3 (%seen: i32) {
      %old: f32 = bitcast %seen
      %4: f32 = add %old, %value
      %wanted: i32 = bitcast %4
      %5: bool = eq %wanted, %seen
      if ^2 %5 {
        return %old
      } else {
        break ^2
      }
      %found: i32 = atomic_cas [words] @cells %index, %seen, %wanted
      %6: bool = eq %found, %seen
      if ^3 %6 {
        return %old
      } else {
        break ^3
      }
      continue ^1 %found
    }
    unreachable)"));
}

TEST(Atomics, OnlyOpenClSwapsForAMinimum) {
  const std::string minimum = "reduce [with=min] @longs %m, i64 7";
  EXPECT_EQ(atomics(kPtx, minimum).kernel(), minimum + "\nreturn\n");
  EXPECT_EQ(atomics(kOpenCl, minimum).routine("atomic_min_i64"), linesOf(R"(
    %0: i64 = load_volatile [words] @cells %index
    loop ^0 %0 (%seen: i64) {
      %wanted: i64 = min %seen, %value
      %found: i64 = atomic_cas [words] @cells %index, %seen, %wanted
      %1: bool = eq %found, %seen
      if ^1 %1 {
        return
      } else {
        break ^1
      }
      continue ^0 %found
    }
    unreachable)"));
}

TEST(Atomics, PrintLogIsCountedInIntsWhereLongsHaveNoAtomics) {
  const std::string count = "%used: i64 = atomic_add @log i32 0, i64 5";
  EXPECT_EQ(atomics(kOpenCl, count).kernel(), count + "\nreturn\n");
  EXPECT_EQ(atomics(kModestOpenCl, count).routine("count"), linesOf(R"(
    %word: i32 = mul [no_overflow] %index, i32 2
    %seen: i32 = load_volatile [words] @cells %word
    %0: bool = gt %seen, i32 1073741824
    if ^0 %0 {
      %1: i64 = convert %seen
      return %1
    } else {
      break ^0
    }
    %2: i32 = convert %value
    %old: i32 = atomic_add [words] @cells %word, %2
    %3: i64 = convert %old
    return %3)"));
}

}  // namespace
}  // namespace tornado::passes
