// The steps that pad, peel and stage tiles.
#include "passes/schedule_fixture.h"

namespace tornado::passes {
namespace {

const ir::Target kGpu = ir::Target::cuda(4);

// c[i] = the sum of a[INDEX] for k below END. %next is i + 1, and %near is i + k.
std::string sums(const std::string& end, const std::string& index) {
  return fmt::format(R"(
    for ^i [independent] i32 0, %m (%i: i32) {{
      %next: i32 = add [no_overflow] %i, i32 1
      %total: f32 = for ^k i32 0, {}, f32 0.0 (%k: i32, %sum: f32) {{
        %near: i32 = add %i, %k
        %x: f32 = load @a {}
        %more: f32 = add %sum, %x
        continue ^k %more
      }}
      store @c %i, %total
      continue ^i
    }})",
                     end, index);
}

// c[i * n + j] = a[INDEX] for j up to i
std::string triangle(const std::string& index) {
  return fmt::format(R"(
    for ^i [independent] i32 0, %m (%i: i32) {{
      %next: i32 = add [no_overflow] %i, i32 1
      for ^j [independent] i32 0, %next (%j: i32) {{
        %key: i32 = load @keys %j
        %x: f32 = load @a {}
        %row: i32 = mul %i, %n
        %at: i32 = add %row, %j
        store @c %at, %x
        continue ^j
      }}
      continue ^i
    }})",
                     index);
}

// c[i] = a[INDEX], where %before is max(i - 1, 0)
std::string copy(const std::string& index) {
  return fmt::format(R"(
    for ^i [independent] i32 0, %m (%i: i32) {{
      %less: i32 = add %i, i32 -1
      %before: i32 = max %less, i32 0
      %x: f32 = load @a {}
      store @c %i, %x
      continue ^i
    }})",
                     index);
}

// For each k but i: c[i] = a[k]
constexpr const char* kOthers = R"(
  for ^i [independent] i32 0, %m (%i: i32) {
    for ^k i32 0, i32 8 (%k: i32) {
      %differs: bool = ne %k, %i
      if ^other %differs {
        %x: f32 = load @a %k
        store @c %i, %x
        break ^other
      } else {
        break ^other
      }
      continue ^k
    }
    continue ^i
  })";

const std::string kGroups = "split i t 32 exact; bind i groups; bind t threads; ";

TEST(Split, ShiftsTheLastTileBack) {
  EXPECT_EQ(NestUnderTest(copy("%i")).after("split i ii 8 shift"), linesOf(R"(
    for ^0 [independent] i32 0, %tiles (%i: i32) {
      %0: i32 = mul [no_overflow] %i, i32 8
      %1: i32 = add [no_overflow] %m, i32 -8
      %first_i: i32 = min %0, %1
      for ^1 [independent] i32 0, i32 8 (%ii: i32) {
        %2: i32 = add [no_overflow] %first_i, %ii
        %3: bool = ge %2, %0
        %x: f32 = load @a %2
        if ^2 %3 {
          store @c %2, %x
          break ^2
        } else {
          break ^2
        }
        continue ^1
      }
      continue ^0
    })"));
  EXPECT_EQ(NestUnderTest(copy("%i"), {}, 7).apply("split i ii 8 shift"),
            "split i ii 8 shift: it may be shorter than a tile");
}

TEST(Pad, KeepsWhatALoopCarriesThroughTheAddedIterations) {
  EXPECT_EQ(NestUnderTest(sums("%next", "%k")).after("pad k"), linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %next: i32 = add [no_overflow] %i, i32 1
      %total: f32 = for ^1 i32 0, %m, f32 0 (%k: i32, %sum: f32) {
        %0: bool = lt %k, %next
        %x: f32 = load @a %k
        %more: f32 = add %sum, %x
        %1: f32 = select %0, %more, %sum
        continue ^1 %1
      }
      store @c %i, %total
      continue ^0
    })"));
}

TEST(Pad, RefusesLoadsThatMightLeaveTheArray) {
  EXPECT_EQ(NestUnderTest(triangle("%key")).apply("pad j"), "pad j: an added iteration might leave an array");
}

TEST(Skip, LeavesOutTilesBeyondATriangle) {
  EXPECT_EQ(NestUnderTest(triangle("%j"), {}, 96).after("pad j; split j jj 8 exact; skip j"), linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %next: i32 = add [no_overflow] %i, i32 1
      for ^1 [independent] i32 0, %tiles (%j: i32) {
        %0: i32 = mul %j, i32 8
        %1: bool = gt %next, %0
        if ^2 %1 {
          for ^3 [independent] i32 0, i32 8 (%jj: i32) {
            %2: i32 = add [no_overflow] %0, %jj
            %3: bool = lt %2, %next
            %x: f32 = load @a %2
            %row: i32 = mul [no_overflow] %i, %n
            %at: i32 = add [no_overflow] %row, %2
            if ^4 %3 {
              store @c %at, %x
              break ^4
            } else {
              break ^4
            }
            continue ^3
          }
          break ^2
        } else {
          break ^2
        }
        continue ^1
      }
      continue ^0
    })"));
  EXPECT_EQ(NestUnderTest(copy("%i")).apply("skip i"), "skip i: no test on counters guards all that it writes");
}

TEST(Unswitch, TestsOnceForTheWholeLoop) {
  EXPECT_EQ(NestUnderTest(kOthers).after("bind i grid x; unswitch k"), linesOf(R"(
    for ^0 [independent, bind=grid] i32 0, %m (%i: i32) {
      %0: bool = gt %i, i32 7
      %1: bool = lt %i, i32 0
      %2: bool = or %0, %1
      if ^1 %2 {
        for ^2 i32 0, i32 8 (%k: i32) {
          %x: f32 = load @a %k
          store @c %i, %x
          continue ^2
        }
        break ^1
      } else {
        for ^3 [unroll=1] i32 0, i32 8 (%k_edge: i32) {
          %differs: bool = ne %k_edge, %i
          if ^4 %differs {
            %x.1: f32 = load @a %k_edge
            store @c %i, %x.1
            break ^4
          } else {
            break ^4
          }
          continue ^3
        }
        break ^1
      }
      continue ^0
    })"));
}

TEST(Speculate, TakesALoadOutOfItsGuard) {
  EXPECT_EQ(NestUnderTest(kOthers).after("speculate k"), linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      for ^1 i32 0, i32 8 (%k: i32) {
        %differs: bool = ne %k, %i
        %x: f32 = load @a %k
        if ^2 %differs {
          store @c %i, %x
          break ^2
        } else {
          break ^2
        }
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Peel, DecidesTheEdgesInWholeTiles) {
  EXPECT_EQ(NestUnderTest(copy("%before")).after("peel i ii 4 0"), linesOf(R"(
    for ^0 [independent] i32 0, %tiles (%i: i32) {
      %0: bool = ge %i, i32 1
      if ^1 %0 {
        %first_i: i32 = mul [no_overflow] %i, i32 4
        for ^2 [independent] i32 0, i32 4 (%ii: i32) {
          %1: i32 = add [no_overflow] %first_i, %ii
          %less: i32 = add %1, i32 -1
          %x: f32 = load @a %less
          store @c %1, %x
          continue ^2
        }
        break ^1
      } else {
        break ^1
      }
      loop ^3 [unroll=1] %i (%k: i32) {
        %2: bool = ge %k, %border
        if ^4 %2 {
          break ^3
        } else {
          break ^4
        }
        %3: i32 = add %k, %covered
        %4: bool = lt %k, i32 4
        %5: i32 = select %4, %k, %3
        %less.1: i32 = add %5, i32 -1
        %before: i32 = max %less.1, i32 0
        %x.1: f32 = load @a %before
        store @c %5, %x.1
        %6: i32 = add %k, %tiles
        continue ^3 %6
      }
      continue ^0
    })"));
}

TEST(Stage, CopiesAWindowWithItsHalo) {
  EXPECT_EQ(NestUnderTest(sums("i32 5", "%near"), kGpu, 96).after(kGroups + "stage t a"), linesOf(R"(
    for ^0 [independent, bind=groups] i32 0, %tiles (%i: i32) {
      %0: i32 = mul [no_overflow] %i, i32 32
      for ^1 [independent, bind=threads] i32 0, i32 32 (%t: i32) {
        %1: bool = lt %t, i32 9
        %2: i32 = mul [no_overflow] %t, i32 4
        %3: f32, %4: f32, %5: f32, %6: f32 = if ^2 %1 {
          %7: i32 = add [no_overflow] %0, %2
          %8: f32 = load @a %7
          %9: i32 = add [no_overflow] %7, i32 1
          %10: f32 = load @a %9
          %11: i32 = add [no_overflow] %7, i32 2
          %12: f32 = load @a %11
          %13: i32 = add [no_overflow] %7, i32 3
          %14: f32 = load @a %13
          break ^2 %8, %10, %12, %14
        } else {
          break ^2 f32 0, f32 0, f32 0, f32 0
        }
        if ^3 %1 {
          store @a_tile %2, %3
          %15: i32 = add [no_overflow] %2, i32 1
          store @a_tile %15, %4
          %16: i32 = add [no_overflow] %2, i32 2
          store @a_tile %16, %5
          %17: i32 = add [no_overflow] %2, i32 3
          store @a_tile %17, %6
          break ^3
        } else {
          break ^3
        }
        barrier
        %18: i32 = add [no_overflow] %0, %t
        %total: f32 = for ^4 i32 0, i32 5, f32 0 (%k: i32, %sum: f32) {
          %19: i32 = add [no_overflow] %t, %k
          %x: f32 = load @a_tile %19
          %more: f32 = add %sum, %x
          continue ^4 %more
        }
        store @c %18, %total
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Stage, RefusesWhatItCannotCopy) {
  EXPECT_EQ(NestUnderTest(sums("%n", "%k"), kGpu, 96).apply(kGroups + "stage t c"),
            "stage t c: only a buffer that the kernel does not write is staged");
  EXPECT_EQ(NestUnderTest(sums("%next", "%k"), kGpu, 96).apply(kGroups + "stage k a"),
            "stage k a: only some threads would come to the copy");
  EXPECT_EQ(NestUnderTest(sums("%n", "%k"), kGpu, 96, 100'000).apply(kGroups + "stage t a"),
            "stage t a: it needs more shared memory than a group has");
  EXPECT_EQ(NestUnderTest(sums("i32 5", "%near"), kGpu, 96).apply(kGroups + "stage t a; bind t serial"),
            "bind t serial: its threads already share work");
}

TEST(Pipeline, FetchesTheNextSlabDuringThisOne) {
  EXPECT_EQ(
      NestUnderTest(sums("%n", "%k"), kGpu, 96, 128).after(kGroups + "split k kk 32 exact; stage k a; pipeline k"),
      linesOf(R"(
    for ^0 [independent, bind=groups] i32 0, %tiles (%i: i32) {
      %0: i32 = mul [no_overflow] %i, i32 32
      for ^1 [independent, bind=threads] i32 0, i32 32 (%t: i32) {
        %1: i32 = add [no_overflow] %0, %t
        %2: bool = lt %t, i32 8
        %3: i32 = and %t, i32 7
        %4: i32 = mul [no_overflow] %3, i32 4
        %5: f32, %6: f32, %7: f32, %8: f32 = if ^2 %2 {
          %9: f32 = load @a %4
          %10: i32 = add [no_overflow] %4, i32 1
          %11: f32 = load @a %10
          %12: i32 = add [no_overflow] %4, i32 2
          %13: f32 = load @a %12
          %14: i32 = add [no_overflow] %4, i32 3
          %15: f32 = load @a %14
          break ^2 %9, %11, %13, %15
        } else {
          break ^2 f32 0, f32 0, f32 0, f32 0
        }
        if ^3 %2 {
          store @a_tile.1 %4, %5
          %16: i32 = add [no_overflow] %4, i32 1
          store @a_tile.1 %16, %6
          %17: i32 = add [no_overflow] %4, i32 2
          store @a_tile.1 %17, %7
          %18: i32 = add [no_overflow] %4, i32 3
          store @a_tile.1 %18, %8
          break ^3
        } else {
          break ^3
        }
        barrier
        %19: f32 = for ^4 i32 0, %tiles.1, f32 0 (%k: i32, %20: f32) {
          %21: i32 = add [no_overflow] %k, i32 1
          %22: bool = lt %21, %tiles.1
          %23: f32, %24: f32, %25: f32, %26: f32 = if ^5 %22 {
            %27: f32, %28: f32, %29: f32, %30: f32 = if ^6 %2 {
              %31: i32 = mul [no_overflow] %21, i32 32
              %32: i32 = add [no_overflow] %31, %4
              %33: f32 = load @a %32
              %34: i32 = add [no_overflow] %32, i32 1
              %35: f32 = load @a %34
              %36: i32 = add [no_overflow] %32, i32 2
              %37: f32 = load @a %36
              %38: i32 = add [no_overflow] %32, i32 3
              %39: f32 = load @a %38
              break ^6 %33, %35, %37, %39
            } else {
              break ^6 f32 0, f32 0, f32 0, f32 0
            }
            break ^5 %27, %28, %29, %30
          } else {
            break ^5 f32 0, f32 0, f32 0, f32 0
          }
          %40: f32 = for ^7 i32 0, i32 32, %20 (%kk: i32, %41: f32) {
            %42: i32 = and %k, i32 1
            %43: i32 = mul [no_overflow] %42, i32 32
            %44: i32 = add [no_overflow] %43, %kk
            %x: f32 = load @a_tile.1 %44
            %more: f32 = add %41, %x
            continue ^7 %more
          }
          if ^8 %2 {
            %45: i32 = and %21, i32 1
            %46: i32 = mul [no_overflow] %45, i32 32
            %47: i32 = add [no_overflow] %46, %4
            store @a_tile.1 %47, %23
            %48: i32 = add [no_overflow] %47, i32 1
            store @a_tile.1 %48, %24
            %49: i32 = add [no_overflow] %47, i32 2
            store @a_tile.1 %49, %25
            %50: i32 = add [no_overflow] %47, i32 3
            store @a_tile.1 %50, %26
            break ^8
          } else {
            break ^8
          }
          barrier
          continue ^4 %40
        }
        store @c %1, %19
        continue ^1
      }
      continue ^0
    })"));
  EXPECT_EQ(NestUnderTest(sums("%n", "%k")).apply("pipeline k"), "pipeline k: it does not start by staging");
}

TEST(Shape, SetsWhatTheLaunchNeeds) {
  NestUnderTest grid(copy("%i"), kGpu);
  EXPECT_EQ(grid.apply("shape 8 ungridded; occupy 2; unwind 8"),
            "occupy 2: no loop is bound to groups\nunwind 8: there is no such loop");
  EXPECT_EQ(grid.nest().version.kernel.groupWidth, 8);
  NestUnderTest groups(copy("%i"), kGpu, 96);
  EXPECT_EQ(groups.apply(kGroups + "occupy 2"), "");
  EXPECT_EQ(groups.nest().version.kernel.residentGroups, 2);
}

}  // namespace
}  // namespace tornado::passes
