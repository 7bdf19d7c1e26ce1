// The steps that rearrange loops on every device.
#include "passes/schedule_fixture.h"

namespace tornado::passes {
namespace {

// c[i] = a[i]
constexpr const char* kCopy = R"(
  for ^i [independent] i32 0, %m (%i: i32) {
    %x: f32 = load @a %i
    store @c %i, %x
    continue ^i
  })";

// c[i * n + j] = a[j]
constexpr const char* kRows = R"(
  for ^i [independent] i32 0, %m (%i: i32) {
    %row: i32 = mul %i, %n
    for ^j [independent] i32 0, %n (%j: i32) {
      %x: f32 = load @a %j
      %at: i32 = add %row, %j
      store @c %at, %x
      continue ^j
    }
    continue ^i
  })";

// c[i] = the sum of a[k] for k below END
std::string sums(const std::string& end) {
  return R"(
    for ^i [independent] i32 0, i32 2 (%i: i32) {
      %start: f32 = load @b %i
      %bound: i32 = add %n, %i
      %total: f32 = for ^k i32 0, )" +
         end + R"(, %start (%k: i32, %sum: f32) {
        %x: f32 = load @a %k
        %next: f32 = add %sum, %x
        continue ^k %next
      }
      store @c %i, %total
      continue ^i
    })";
}

TEST(Split, AssumesWholeTilesWhereTheyAreExpected) {
  EXPECT_EQ(NestUnderTest(kCopy, {}, 104).after("split i ii 8 guard"), linesOf(R"(
    for ^0 [independent] i32 0, %tiles (%i: i32) {
      %0: i32 = mul [no_overflow] %i, i32 8
      for ^1 [independent] i32 0, i32 8 (%ii: i32) {
        %1: i32 = add [no_overflow] %0, %ii
        %x: f32 = load @a %1
        store @c %1, %x
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Split, MutesTheIterationsThatItClamps) {
  EXPECT_EQ(NestUnderTest(kCopy).after("split i ii 8 clamp"), linesOf(R"(
    for ^0 [independent] i32 0, %tiles (%i: i32) {
      %0: i32 = mul [no_overflow] %i, i32 8
      for ^1 [independent] i32 0, i32 8 (%ii: i32) {
        %1: i32 = add [no_overflow] %0, %ii
        %2: bool = lt %1, %m
        %3: i32 = add [no_overflow] %m, i32 -1
        %4: i32 = min %1, %3
        %x: f32 = load @a %4
        if ^2 %2 {
          store @c %4, %x
          break ^2
        } else {
          break ^2
        }
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Split, CarriesValuesThroughThePeeledRest) {
  EXPECT_EQ(NestUnderTest(sums("%n")).after("split k kk 4 peel"), linesOf(R"(
    for ^0 [independent] i32 0, i32 2 (%i: i32) {
      %start: f32 = load @b %i
      %start.1: f32 = for ^1 i32 0, %tiles, %start (%k: i32, %start.2: f32) {
        %0: i32 = mul [no_overflow] %k, i32 4
        %start.3: f32 = for ^2 i32 0, i32 4, %start.2 (%kk: i32, %start.4: f32) {
          %1: i32 = add [no_overflow] %0, %kk
          %x: f32 = load @a %1
          %next: f32 = add %start.4, %x
          continue ^2 %next
        }
        continue ^1 %start.3
      }
      %2: i32 = mul [no_overflow] %tiles, i32 4
      %start.5: f32 = for ^3 %2, %n, %start.1 (%kk_rest: i32, %start.6: f32) {
        %x.1: f32 = load @a %kk_rest
        %next.1: f32 = add %start.6, %x.1
        continue ^3 %next.1
      }
      store @c %i, %start.5
      continue ^0
    })"));
}

TEST(Split, DoesNotClampALoopWhoseOwnStoresSteerIt) {
  EXPECT_EQ(NestUnderTest(R"(
    for ^i [independent] i32 0, %m (%i: i32) {
      %key: i32 = load @keys %i
      store @keys %i, i32 -1
      %x: f32 = load @a %key
      store @c %i, %x
      continue ^i
    })")
                .apply("split i ii 8 clamp"),
            "split i ii 8 clamp: what it loads from an array that it writes decides what else it does");
}

TEST(Reorder, SinksWhatIsBetweenTheLoops) {
  EXPECT_EQ(NestUnderTest(kRows).after("reorder j i"), linesOf(R"(
    for ^0 [independent] i32 0, %n (%j: i32) {
      for ^1 [independent] i32 0, %m (%i: i32) {
        %row: i32 = mul %i, %n
        %x: f32 = load @a %j
        %at: i32 = add %row, %j
        store @c %at, %x
        continue ^1
      }
      continue ^0
    })"));
}

// Row i reads column j + SHIFT of the row above.
std::string recurrence(int shift) {
  return fmt::format(R"(
    for ^i i32 1, %m (%i: i32) {{
      for ^j [independent] i32 1, i32 9 (%j: i32) {{
        %row: i32 = mul %i, %n
        %at: i32 = add %row, %j
        %above: i32 = sub %at, %n
        %from: i32 = add %above, i32 {}
        %x: f32 = load @c %from
        store @c %at, %x
        continue ^j
      }}
      continue ^i
    }})",
                     shift);
}

TEST(Reorder, MovesALoopOutOfARecurrenceOnlyIfItsColumnsKeepApart) {
  EXPECT_EQ(NestUnderTest(recurrence(0)).apply("reorder j i"), "");
  EXPECT_EQ(NestUnderTest(recurrence(1)).apply("reorder j i"),
            "reorder j i: iterations of i and j would change places that depend on each other");
}

TEST(Collapse, NumbersBothLoopsTogether) {
  EXPECT_EQ(NestUnderTest(kRows).after("collapse i j"), linesOf(R"(
    for ^0 [independent] i32 0, %count (%i: i32) {
      %0: i32 = div [positive_divisor] %i, %width
      %1: i32 = mul [no_overflow] %0, %width
      %2: i32 = sub %i, %1
      %row: i32 = mul %0, %n
      %x: f32 = load @a %2
      %at: i32 = add %row, %2
      store @c %at, %x
      continue ^0
    })"));
}

TEST(Unroll, AssumesTheExpectedCount) {
  EXPECT_EQ(NestUnderTest(kCopy, {}, 2).after("unroll i"), linesOf(R"(
    %x: f32 = load @a i32 0
    store @c i32 0, %x
    %x.1: f32 = load @a i32 1
    store @c i32 1, %x.1)"));
}

TEST(Jam, SharesLoopsAndLoads) {
  EXPECT_EQ(NestUnderTest(sums("%n")).after("jam i"), linesOf(R"(
    %start: f32 = load @b i32 0
    %start.1: f32 = load @b i32 1
    %total: f32, %total.1: f32 = for ^0 i32 0, %n, %start, %start.1 (%k: i32, %sum: f32, %sum.1: f32) {
      %x: f32 = load @a %k
      %next: f32 = add %sum, %x
      %next.1: f32 = add %sum.1, %x
      continue ^0 %next, %next.1
    }
    store @c i32 0, %total
    store @c i32 1, %total.1)"));
}

TEST(Jam, SharesTheIterationsThatAllCopiesHave) {
  EXPECT_EQ(NestUnderTest(sums("%bound")).after("jam i"), linesOf(R"(
    %start: f32 = load @b i32 0
    %start.1: f32 = load @b i32 1
    %bound: i32 = add %n, i32 1
    %0: i32 = min %n, %bound
    %start.2: f32, %start.3: f32 = for ^0 i32 0, %0, %start, %start.1 (%k: i32, %start.4: f32, %start.5: f32) {
      %x: f32 = load @a %k
      %next: f32 = add %start.4, %x
      %next.1: f32 = add %start.5, %x
      continue ^0 %next, %next.1
    }
    %1: i32 = max %n, %bound
    %2: i32 = max %0, i32 0
    %start.6: f32, %start.7: f32 = for ^1 [unroll=1] %2, %1, %start.2, %start.3 (%k_tail: i32, %start.8: f32, %start.9: f32) {
      %3: bool = ge %k_tail, i32 0
      %4: bool = lt %k_tail, %n
      %5: bool = lt %k_tail, %bound
      %6: bool = and %3, %4
      %7: bool = and %3, %5
      %next.2: f32 = if ^2 %6 {
        %x.1: f32 = load @a %k_tail
        %next.3: f32 = add %start.8, %x.1
        break ^2 %next.3
      } else {
        break ^2 %start.8
      }
      %next.4: f32 = if ^3 %7 {
        %x.2: f32 = load @a %k_tail
        %next.5: f32 = add %start.9, %x.2
        break ^3 %next.5
      } else {
        break ^3 %start.9
      }
      continue ^1 %next.2, %next.4
    }
    store @c i32 0, %start.6
    store @c i32 1, %start.7)"));
}

TEST(Bind, OnlyMarksTheLoop) {
  EXPECT_EQ(NestUnderTest(kCopy).after("bind i grid y"), linesOf(R"(
    for ^0 [independent, bind=grid, axis=1] i32 0, %m (%i: i32) {
      %x: f32 = load @a %i
      store @c %i, %x
      continue ^0
    })"));
}

TEST(Scheduler, SaysWhyAStepDidNotApplyAndLeavesTheNestAlone) {
  const std::string before = NestUnderTest(sums("%n")).text();
  for (const auto& [step, why] : std::vector<std::pair<std::string, std::string>>{
           {"tile i", "there is no such step"},
           {"jam x", "there is no loop x"},
           {"collapse i", "its words are LOOP LOOP"},
           {"split i k 4 short", "there is a loop k already"},
           {"split i ii four short", "four is not a number from 1 to 1048576"},
           {"split k kk 4 exact", "its count is not expected to be a multiple of the size"},
           {"bind k grid x", "its iterations depend on each other"},
           {"bind i threads", "the device has no groups of threads"},
           {"reorder k i", "i and k are not perfectly nested"}}) {
    NestUnderTest nest(sums("%n"));
    EXPECT_EQ(nest.apply(step), std::string(step).append(": ").append(why));
    EXPECT_EQ(nest.text(), before);
  }
}

TEST(Jam, NeverLetsCopiesShareScratchThatAnEarlierStepHasRepeated) {
  const std::string body = R"(
      for ^i [independent] i32 0, %m (%i: i32) {
        %x: f32 = load @a %i
        store @own i32 1, %x
        %key: i32 = load @keys %i
        %y: f32 = load @own %key
        store @b %i, %y
        continue ^i
      })";
  EXPECT_EQ(NestUnderTest(body).apply("split i ii 2 branch; jam ii"), "jam ii: the copies would share a private array");
  NestUnderTest peeled(body);
  EXPECT_EQ(peeled.apply("peel i ii 2 any; jam ii"), "");
  MemorySet arrays = writtenIn(peeled.nest().body());
  std::erase_if(arrays, [](const ir::Memory* memory) { return memory->space != ir::Space::Private; });
  EXPECT_EQ(arrays.size(), 3) << "one for each copy, and one for the border";
}

TEST(Schedule, ReadsWhatItPrints) {
  EXPECT_EQ(toString(parseSchedule(" split i  ii 8 clamp;;\r\njam ii\n")), "split i ii 8 clamp; jam ii");
}

}  // namespace
}  // namespace tornado::passes
