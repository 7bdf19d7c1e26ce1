// The steps that share a row's loops among threads, and the rule that chooses them.
#include "passes/schedule/rules/rows.h"
#include "passes/schedule_fixture.h"

namespace tornado::passes {
namespace {

const ir::Target kGpu = ir::Target::cuda(8);

// Row i runs the loops, and has %row = i * n.
std::string rows(const std::string& loops) {
  return R"(
    for ^i [independent] i32 0, %m (%i: i32) {
      %row: i32 = mul %i, %n
    )" + loops +
         R"(
      continue ^i
    })";
}

// c[i] = a[i][k] * b[k], folded over k below END by OP
std::string folds(const std::string& op, const std::string& end = "%n") {
  return rows(R"(
    %total: f32 = for ^k [independent] i32 0, )" +
              end + R"(, f32 1 (%k: i32, %sum: f32) {
      %at: i32 = add %row, %k
      %x: f32 = load @a %at
      %y: f32 = load @b %k
      %term: f32 = mul %x, %y
      %next: f32 = )" +
              op + R"( %sum, %term
      continue ^k %next
    }
    store @c %i, %total)");
}

// c[j] = c[j - 1] * a[j]
constexpr const char* kRecurrence = R"(
  for ^j i32 1, %n (%j: i32) {
    %before: i32 = add %j, i32 -1
    %last: f32 = load @c %before
    %x: f32 = load @a %j
    %y: f32 = mul %last, %x
    store @c %j, %y
    continue ^j
  })";

// c[j] = a[j] + b[0] for j from m
constexpr const char* kMap = R"(
  %end: i32 = add %m, %n
  for ^j [independent] %m, %end (%j: i32) {
    %x: f32 = load @a %j
    %y: f32 = load @b i32 0
    %z: f32 = add %x, %y
    store @c %j, %z
    continue ^j
  })";

// c[j] = -a[j], and then c[k] *= a[INDEX]
std::string twoVisits(const std::string& array, const std::string& index) {
  return R"(
    for ^j [independent] i32 0, i32 8 (%j: i32) {
      %x: f32 = load @a %j
      %y: f32 = neg %x
      store @c %j, %y
      continue ^j
    }
    for ^k [independent] i32 0, i32 8 (%k: i32) {
      %far: i32 = add %k, i32 8
      %old: f32 = load @c %k
      %factor: f32 = load )" +
         array + " " + index + R"(
      %new: f32 = mul %old, %factor
      store @c %k, %new
      continue ^k
    })";
}

// c[i] = the sum of a[i][4 * b + k]
const std::string kBlocks = rows(R"(
  %total: f32 = for ^b [independent] i32 0, i32 8, f32 0 (%b: i32, %outer: f32) {
    %block: i32 = mul %b, i32 4
    %first: i32 = add %row, %block
    %part: f32 = for ^k [independent] i32 0, i32 4, %outer (%k: i32, %sum: f32) {
      %at: i32 = add %first, %k
      %x: f32 = load @a %at
      %next: f32 = add %sum, %x
      continue ^k %next
    }
    continue ^b %part
  }
  store @c %i, %total)");

// c[i] = the sum of a[k] for k from keys[i] to keys[i + NEXT]
std::string segments(int next) {
  return rows(R"(
    %begin: i32 = load @keys %i
    %other: i32 = add %i, i32 )" +
              std::to_string(next) + R"(
    %end: i32 = load @keys %other
    %total: f32 = for ^k [independent] %begin, %end, f32 0 (%k: i32, %sum: f32) {
      %x: f32 = load @a %k
      %next: f32 = add %sum, %x
      continue ^k %next
    }
    store @c %i, %total)");
}

int countOf(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) count++;
  return count;
}

TEST(Align, MasksARowLengthThatIsAMultiple) {
  EXPECT_EQ(countOf(NestUnderTest(folds("add"), {}, 101, 104).after("align"), "and %n, i32 -4"), 1);
  EXPECT_EQ(countOf(NestUnderTest(folds("add")).after("align"), " and "), 0);
}

TEST(Cap, CountsFromZeroToALimit) {
  EXPECT_EQ(NestUnderTest(kMap).after("cap j 128"), linesOf(R"(
    %0: i32 = min %n, i32 128
    for ^0 [independent] i32 0, %0 (%j: i32) {
      %1: i32 = add [no_overflow] %j, %m
      %x: f32 = load @a %1
      %y: f32 = load @b i32 0
      %z: f32 = add %x, %y
      store @c %1, %z
      continue ^0
    })"));
  EXPECT_EQ(NestUnderTest(kMap).apply("cap j 64"), "cap j 64: it is expected to be longer");
}

TEST(Hoist, MovesALoadThatNeverChanges) {
  EXPECT_EQ(NestUnderTest(kMap).after("hoist j"), linesOf(R"(
    %end: i32 = add %m, %n
    %y: f32 = load @b i32 0
    for ^0 [independent] %m, %end (%j: i32) {
      %x: f32 = load @a %j
      %z: f32 = add %x, %y
      store @c %j, %z
      continue ^0
    })"));
}

TEST(Carry, PassesOnWhatWasStored) {
  EXPECT_EQ(NestUnderTest(kRecurrence).after("carry j"), linesOf(R"(
    %0: f32 = load @c i32 0
    %1: f32 = for ^0 [independent] i32 1, %n, %0 (%j: i32, %previous: f32) {
      %x: f32 = load @a %j
      %y: f32 = mul %previous, %x
      store @c %j, %y
      continue ^0 %y
    })"));
}

TEST(Distribute, LeavesOnlyTheChain) {
  EXPECT_EQ(NestUnderTest(kRecurrence, {}, 101, 65).after("carry j; cap j 64; distribute j before after"), linesOf(R"(
    %0: f32 = load @c i32 0
    for ^0 [independent] i32 0, i32 64 (%before: i32) {
      %1: i32 = add [no_overflow] %before, i32 1
      %x: f32 = load @a %1
      store @staged %before, %x
      continue ^0
    }
    %2: f32 = for ^1 [independent] i32 0, i32 64, %0 (%j: i32, %3: f32) {
      %x.1: f32 = load @staged %j
      %y: f32 = mul %3, %x.1
      store @staged.1 %j, %y
      continue ^1 %y
    }
    for ^2 [independent] i32 0, i32 64 (%after: i32) {
      %4: i32 = add [no_overflow] %after, i32 1
      %y.1: f32 = load @staged.1 %after
      store @c %4, %y.1
      continue ^2
    })"));
  EXPECT_EQ(NestUnderTest(kRecurrence).apply("carry j; distribute j before after"),
            "distribute j before after: the loop's length has no small limit, as split or cap would give it");
}

TEST(Deal, GivesNeighboursNeighbouringElements) {
  EXPECT_EQ(NestUnderTest(kMap, {}, 101, 13).after("hoist j; cap j 16; deal j m 8 1 2"), linesOf(R"(
    %y: f32 = load @b i32 0
    %0: i32 = min %n, i32 16
    for ^0 [independent] i32 0, i32 8 (%m.1: i32) {
      %1: i32 = add [no_overflow] %m.1, i32 8
      %2: bool = lt %1, %0
      %3: i32 = add [no_overflow] %m.1, %m
      %x: f32 = load @a %3
      %x.1: f32 = if ^1 %2 {
        %4: i32 = add [no_overflow] %3, i32 8
        %x.2: f32 = load @a %4
        break ^1 %x.2
      } else {
        break ^1 f32 0
      }
      %z: f32 = add %x, %y
      store @c %3, %z
      if ^2 %2 {
        %5: i32 = add [no_overflow] %3, i32 8
        %z.1: f32 = add %x.1, %y
        store @c %5, %z.1
        break ^2
      } else {
        break ^2
      }
      continue ^0
    })"));
}

TEST(Deal, KeepsTheOrderOfASum) {
  EXPECT_EQ(NestUnderTest(folds("add")).apply("deal k m 8 1 1"),
            "deal k m 8 1 1: the order of what it carries would show");
  EXPECT_EQ(NestUnderTest(folds("add [fast]")).apply("deal k m 8 1 1"), "");
  EXPECT_EQ(NestUnderTest(folds("max")).apply("deal k m 8 1 1"), "");
}

TEST(Partition, GivesEachMemberAnAccumulator) {
  EXPECT_EQ(NestUnderTest(folds("max", "i32 64")).after("split k m 8 exact; partition k m start end"), linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %row: i32 = mul %i, %n
      for ^1 [independent] i32 0, i32 8 (%start: i32) {
        store @partial %start, f32 0xff800000
        continue ^1
      }
      for ^2 i32 0, i32 8 (%k: i32) {
        %0: i32 = mul [no_overflow] %k, i32 8
        for ^3 [independent] i32 0, i32 8 (%m.1: i32) {
          %1: f32 = load @partial %m.1
          %2: i32 = add [no_overflow] %0, %m.1
          %at: i32 = add %row, %2
          %x: f32 = load @a %at
          %y: f32 = load @b %2
          %term: f32 = mul %x, %y
          %next: f32 = max %1, %term
          store @partial %m.1, %next
          continue ^3
        }
        continue ^2
      }
      %3: f32 = for ^4 [independent] i32 0, i32 8, f32 1 (%end: i32, %4: f32) {
        %5: f32 = load @partial %end
        %6: f32 = max [fast] %4, %5
        continue ^4 %6
      }
      store @c %i, %3
      continue ^0
    })"));
}

TEST(Keep, SavesLoadsAndStores) {
  EXPECT_EQ(NestUnderTest(twoVisits("@a", "%k")).after("keep j k"), linesOf(R"(
    for ^0 [independent] i32 0, i32 8 (%j: i32) {
      %x: f32 = load @a %j
      store @kept %j, %x
      %y: f32 = neg %x
      store @kept.1 %j, %y
      continue ^0
    }
    for ^1 [independent] i32 0, i32 8 (%k: i32) {
      %old: f32 = load @kept.1 %k
      %factor: f32 = load @kept %k
      %new: f32 = mul %old, %factor
      store @c %k, %new
      continue ^1
    })"));
  EXPECT_EQ(NestUnderTest(twoVisits("@c", "%far")).apply("keep j k"),
            "keep j k: no two of the loops visit the same elements");
}

TEST(Buffer, CopiesWhatRowsHaveInCommon) {
  EXPECT_EQ(NestUnderTest(folds("add", "i32 64")).after("buffer k copy i common"), linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %row: i32 = mul %i, %n
      for ^1 [independent] i32 0, i32 64 (%copy: i32) {
        %0: f32 = load @b %copy
        store @common %copy, %0
        continue ^1
      }
      %total: f32 = for ^2 [independent] i32 0, i32 64, f32 1 (%k: i32, %sum: f32) {
        %at: i32 = add %row, %k
        %x: f32 = load @a %at
        %y: f32 = load @common %k
        %term: f32 = mul %x, %y
        %next: f32 = add %sum, %term
        continue ^2 %next
      }
      store @c %i, %total
      continue ^0
    })"));
}

TEST(Buffer, CopiesBlocksAsOneWindow) {
  EXPECT_EQ(NestUnderTest(kBlocks).after("buffer b copy i own padded"), linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %row: i32 = mul %i, %n
      for ^1 [independent] i32 0, i32 32 (%copy: i32) {
        %0: i32 = div [positive_divisor] %copy, i32 4
        %1: i32 = add [no_overflow] %copy, %0
        %2: i32 = add [no_overflow] %row, %copy
        %3: f32 = load @a %2
        store @window %1, %3
        continue ^1
      }
      %total: f32 = for ^2 [independent] i32 0, i32 8, f32 0 (%b: i32, %outer: f32) {
        %part: f32 = for ^3 [independent] i32 0, i32 4, %outer (%k: i32, %sum: f32) {
          %4: i32 = mul [no_overflow] %b, i32 5
          %5: i32 = add [no_overflow] %4, %k
          %x: f32 = load @window %5
          %next: f32 = add %sum, %x
          continue ^3 %next
        }
        continue ^2 %part
      }
      store @c %i, %total
      continue ^0
    })"));
}

TEST(Postpone, RunsTheLoopAgainIfACheckWouldFail) {
  NestUnderTest test(R"(
    %total: f32 = for ^k i32 0, %n, f32 0 (%k: i32, %sum: f32) {
      %key: i32 = load @keys %k
      %fits: bool = ult %key, %m
      check %fits, %key, %m
      %x: f32 = load @a %key
      %next: f32 = add %sum, %x
      continue ^k %next
    }
    store @c i32 0, %total)");
  EXPECT_EQ(test.after("postpone k"), linesOf(R"(
    %0: f32, %1: i32 = for ^0 [independent] i32 0, %n, f32 0, i32 0 (%k: i32, %2: f32, %3: i32) {
      %key: i32 = load @keys %k
      %fits: bool = ult %key, %m
      %x: f32 = if ^1 %fits {
        %x.1: f32 = load @a %key
        break ^1 %x.1
      } else {
        break ^1 f32 0
      }
      %next: f32 = add %2, %x
      %4: i32 = select %fits, i32 0, i32 1
      %5: i32 = or %3, %4
      continue ^0 %next, %5
    }
    %6: bool = ne %1, i32 0
    if ^2 %6 {
      for ^3 [unroll=1] i32 0, %n (%k2: i32) {
        %key.1: i32 = load @keys %k2
        %fits.1: bool = ult %key.1, %m
        check %fits.1, %key.1, %m
        continue ^3
      }
      break ^2
    } else {
      break ^2
    }
    store @c i32 0, %0)"));
}

TEST(Preload, LoadsAnIterationEarly) {
  EXPECT_EQ(NestUnderTest(kRecurrence).after("preload j"), linesOf(R"(
    %x: f32 = load @a i32 1
    %0: f32 = for ^0 i32 1, %n, %x (%j: i32, %next: f32) {
      %before: i32 = add %j, i32 -1
      %last: f32 = load @c %before
      %y: f32 = mul %last, %next
      store @c %j, %y
      %1: i32 = add [no_overflow] %j, i32 1
      %2: bool = lt %1, %n
      %x.1: f32 = if ^1 %2 {
        %x.2: f32 = load @a %1
        break ^1 %x.2
      } else {
        break ^1 %next
      }
      continue ^0 %x.1
    })"));
}

TEST(Team, PassesValuesToTheOwnersThroughSharedMemory) {
  EXPECT_EQ(NestUnderTest(folds("add", "i32 8"), kGpu, 128).after("distribute k map after; team i 32 256 along map"),
            linesOf(R"(
    for ^0 [independent, bind=groups] i32 0, %groups (%i: i32) {
      for ^1 [independent, bind=threads] i32 0, i32 256 (%thread: i32) {
        %0: i32 = mul [no_overflow] %i, i32 32
        %1: bool = lt %thread, i32 32
        %member: i32 = and %thread, i32 7
        %2: i32 = shr %thread, i32 3
        %i.1: i32 = add [no_overflow] %0, %2
        %i.2: i32 = add [no_overflow] %0, %thread
        %row: i32 = mul %i.1, %n
        %3: i32 = add %row, %member
        %x: f32 = load @a %3
        %y: f32 = load @b %member
        %term: f32 = mul %x, %y
        %4: i32 = mul [no_overflow] %2, i32 9
        %5: i32 = add [no_overflow] %4, %member
        store @staged.1 %5, %term
        barrier
        if ^2 %1 {
          %6: f32 = for ^3 [independent] i32 0, i32 8, f32 1 (%k: i32, %7: f32) {
            %8: i32 = mul [no_overflow] %thread, i32 9
            %9: i32 = add [no_overflow] %8, %k
            %term.1: f32 = load @staged.1 %9
            %next: f32 = add %7, %term.1
            continue ^3 %next
          }
          store @c %i.2, %6
          break ^2
        } else {
          break ^2
        }
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Team, CombinesByShufflesWhereTheOrderCannotShow) {
  const std::string text = NestUnderTest(folds("max", "i32 8"), kGpu).after("team i 32 256 along k");
  EXPECT_EQ(countOf(text, "shuffle_xor"), 3);
  EXPECT_EQ(countOf(text, "barrier"), 0);
  EXPECT_EQ(NestUnderTest(folds("add", "i32 8"), kGpu).apply("team i 32 256 along k"),
            "team i 32 256 along k: shuffles cannot combine what a shared loop carries");
}

TEST(Team, RunsOnceOnlyWhatAllRowsHaveInCommon) {
  EXPECT_EQ(NestUnderTest(folds("add", "i32 8"), kGpu).apply("distribute k map after; team i 32 256 once map"),
            "team i 32 256 once map: a loop to run once does more than copy what all rows have in common");
}

TEST(Segments, NeedsRowsThatFollowEachOther) {
  EXPECT_EQ(countOf(NestUnderTest(segments(1), kGpu).after("segments i k"), "store @staged"), 8);
  EXPECT_EQ(NestUnderTest(segments(2), kGpu).apply("segments i k"),
            "segments i k: a row does not end where the next one starts");
}

std::string ruledFor(const std::string& body, ir::Bits m, ir::Bits n) {
  NestUnderTest test(body, kGpu, m, n);
  Scheduler scheduler(test.nest());
  return rules::shareRows(scheduler) ? toString(scheduler.schedule()) : "declined";
}

TEST(ShareRows, StreamsLongRowsWithTwoBarriersAStep) {
  NestUnderTest test(folds("add"), kGpu, 4096, 4096);
  Scheduler scheduler(test.nest());
  ASSERT_TRUE(rules::shareRows(scheduler));
  EXPECT_EQ(scheduler.schedule().back().name, "preload");
  EXPECT_EQ(countOf(test.text(), "barrier"), 2);
}

TEST(ShareRows, LeavesShortRowsAlone) { EXPECT_EQ(ruledFor(folds("add"), 4096, 9), "declined"); }

}  // namespace
}  // namespace tornado::passes
