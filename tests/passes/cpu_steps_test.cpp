// The steps that the CPU device's rules add, and what those rules choose.
#include "passes/schedule/rules/cpu_lanes.h"
#include "passes/schedule_fixture.h"

namespace tornado::passes {
namespace {

// for i < 2: OUT[i] = the sum of a[i] * b[INDEX] for k below END
std::string product(const std::string& index, const std::string& end = "i32 9", const std::string& out = "c") {
  return fmt::format(R"(
    for ^i [independent] i32 0, i32 2 (%i: i32) {{
      %factor: f32 = load @a %i
      %bound: i32 = add %i, i32 5
      %total: f32 = for ^k i32 0, {}, f32 0 (%k: i32, %sum: f32) {{
        %column: i32 = mul %k, %n
        %x: f32 = load @b {}
        %term: f32 = mul %factor, %x
        %next: f32 = add %sum, %term
        continue ^k %next
      }}
      store @{} %i, %total
      continue ^i
    }})",
                     end, index, out);
}

// c[TO] = a[FROM], where %along is i * n + j and %across is j * m + i
std::string copy(const std::string& from, const std::string& to) {
  return fmt::format(R"(
    for ^i [independent] i32 0, %m (%i: i32) {{
      for ^j [independent] i32 0, %n (%j: i32) {{
        %row: i32 = mul %i, %n
        %along: i32 = add %row, %j
        %column: i32 = mul %j, %m
        %across: i32 = add %column, %i
        %x: f32 = load @a {}
        store @c {}, %x
        continue ^j
      }}
      continue ^i
    }})",
                     from, to);
}

// c[j] = the sum of a[k * n + j] for k below m
constexpr const char* kColumnSums = R"(
  for ^j [independent] i32 0, %n (%j: i32) {
    %total: f32 = for ^k i32 0, %m, f32 0 (%k: i32, %sum: f32) {
      %row: i32 = mul %k, %n
      %at: i32 = add %row, %j
      %x: f32 = load @a %at
      %next: f32 = add %sum, %x
      continue ^k %next
    }
    store @c %j, %total
    continue ^j
  })";

std::string scheduleOf(const std::string& body, ir::Bits m, ir::Bits n) {
  NestUnderTest kernel(body, {}, m, n);
  Scheduler scheduler(kernel.nest());
  EXPECT_TRUE(rules::giveLanes(scheduler));
  return toString(scheduler.schedule());
}

TEST(Pack, CopiesWhatEveryIterationReads) {
  EXPECT_EQ(NestUnderTest(product("%column")).after("pack b i"), linesOf(R"(
    for ^0 i32 0, i32 9 (%k_pack: i32) {
      %0: i32 = mul %k_pack, %n
      %1: f32 = load @b %0
      store @panel %k_pack, %1
      continue ^0
    }
    for ^1 [independent] i32 0, i32 2 (%i: i32) {
      %factor: f32 = load @a %i
      %total: f32 = for ^2 i32 0, i32 9, f32 0 (%k: i32, %sum: f32) {
        %x: f32 = load @panel %k
        %term: f32 = mul %factor, %x
        %next: f32 = add %sum, %term
        continue ^2 %next
      }
      store @c %i, %total
      continue ^1
    })"));
}

TEST(Pack, CopiesAllOfATriangle) {
  EXPECT_EQ(NestUnderTest(product("%column", "%bound")).after("pack b i"), linesOf(R"(
    for ^0 i32 0, i32 6 (%k_pack: i32) {
      %0: i32 = mul %k_pack, %n
      %1: f32 = load @b %0
      store @panel %k_pack, %1
      continue ^0
    }
    for ^1 [independent] i32 0, i32 2 (%i: i32) {
      %factor: f32 = load @a %i
      %bound: i32 = add %i, i32 5
      %total: f32 = for ^2 i32 0, %bound, f32 0 (%k: i32, %sum: f32) {
        %x: f32 = load @panel %k
        %term: f32 = mul %factor, %x
        %next: f32 = add %sum, %term
        continue ^2 %next
      }
      store @c %i, %total
      continue ^1
    })"));
}

TEST(Pack, RefusesWhatDiffersOrChanges) {
  const std::string why = "pack b i: no inner loop reads the same elements of it in every iteration";
  EXPECT_EQ(NestUnderTest(product("%bound")).apply("pack b i"), why);
  EXPECT_EQ(NestUnderTest(product("%k", "i32 9", "b")).apply("pack b i"), why);
  EXPECT_EQ(NestUnderTest(product("%k", "%n"), {}, 1, 20'000).apply("pack b i"),
            "pack b i: the copy would be too large");
}

TEST(Sink, KeepsValuesInArrays) {
  EXPECT_EQ(NestUnderTest(product("%column")).after("sink i k"), linesOf(R"(
    for ^0 [independent] i32 0, i32 2 (%i_before: i32) {
      %factor: f32 = load @a %i_before
      store @kept %i_before, f32 0
      store @kept.1 %i_before, %factor
      continue ^0
    }
    for ^1 i32 0, i32 9 (%k: i32) {
      for ^2 [independent] i32 0, i32 2 (%i: i32) {
        %sum: f32 = load @kept %i
        %factor.1: f32 = load @kept.1 %i
        %column: i32 = mul %k, %n
        %x: f32 = load @b %column
        %term: f32 = mul %factor.1, %x
        %next: f32 = add %sum, %term
        store @kept %i, %next
        continue ^2
      }
      continue ^1
    }
    for ^3 [independent] i32 0, i32 2 (%i_after: i32) {
      %total: f32 = load @kept %i_after
      store @c %i_after, %total
      continue ^3
    })"));
}

TEST(Sink, RefusesLongAndTriangularLoops) {
  EXPECT_EQ(NestUnderTest(product("%k", "%bound")).apply("sink i k"),
            "sink i k: the bounds of the second loop depend on the first");
  EXPECT_EQ(NestUnderTest(kColumnSums).apply("sink j k"),
            "sink j k: the loop's length has no small limit, as split or cap would give it");
}

TEST(Narrow, IsOnlyForLanes) {
  NestUnderTest kernel(kColumnSums);
  EXPECT_EQ(kernel.apply("narrow"), "");
  EXPECT_EQ(kernel.nest().version.kernel.groupWidth, 8);
  EXPECT_EQ(NestUnderTest(kColumnSums, ir::Target::cuda(1)).apply("narrow"), "narrow: the device has no SIMD lanes");
}

TEST(CpuRules, GiveTheLanesToTheLoopAlongTheStores) {
  EXPECT_EQ(scheduleOf(copy("%along", "%along"), 300, 300), "bind i grid y; bind j grid x");
  EXPECT_EQ(scheduleOf(copy("%across", "%across"), 300, 300), "reorder j i; bind j grid y; bind i grid x");
  EXPECT_EQ(scheduleOf(copy("%along", "%across"), 300, 300),
            "split j j_row 256 short; reorder j i j_row; bind j grid y; bind i grid x");
}

TEST(CpuRules, WalkOnlyLargeMatricesByRows) {
  EXPECT_EQ(scheduleOf(kColumnSums, 300, 300), "bind j grid x");
  EXPECT_EQ(scheduleOf(kColumnSums, 8000, 1000),
            "narrow; split j j_column 1024 short; split k k_row 8 short; sink j_column k; bind j_column_before lanes; "
            "bind j_column lanes; bind j_column_after lanes; bind j grid x");
}

}  // namespace
}  // namespace tornado::passes
