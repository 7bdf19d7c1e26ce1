// Different spellings of a nest become the same IR.
#include "passes/normalize/normalize.h"

#include "passes/normalize/distribute.h"
#include "passes/schedule_fixture.h"

namespace tornado::passes {
namespace {

std::string normalized(const std::string& body, ir::Bits m = 101, ir::Bits n = 103) {
  NestUnderTest test(body, {}, m, n);
  normalize(test.nest());
  return test.text();
}

std::string outlineOf(const std::string& body) {
  NestUnderTest test(body);
  normalize(test.nest());
  return test.nest().outline();
}

// for (NAME = START; NAME < END; NAME++) BODY, as the front end gives it.
std::string loop(const std::string& name, const std::string& start, const std::string& end, const std::string& body) {
  return fmt::format(R"(loop ^{0} {1} (%{0}: i32) {{
      %{0}_done: bool = ge %{0}, {2}
      if ^{0}_test %{0}_done {{ break ^{0} }} else {{ break ^{0}_test }}
      {3}
      %{0}_next: i32 = add %{0}, i32 1
      continue ^{0} %{0}_next
    }}
    )",
                     name, start, end, body);
}

std::string overRows(const std::string& body) {
  return "parallel ^i %m (%i: i32) {\n%row: i32 = mul %i, %n\n" + body + "\ncontinue ^i\n}";
}

TEST(Normalize, LetsASearchLookAtItsFirstElementAgain) {
  const auto fold = [](const std::string& op, const std::string& begin) {
    return normalized(overRows(fmt::format(R"(
      %first: f32 = load @a %row
      %total: f32 = for ^j i32 {}, %n, %first (%j: i32, %best: f32) {{
        %at: i32 = add %row, %j
        %x: f32 = load @a %at
        %next: f32 = {} %best, %x
        continue ^j %next
      }}
      store @c %i, %total)",
                                           begin, op)));
  };
  EXPECT_EQ(fold("max", "1"), fold("max", "0"));
  EXPECT_NE(fold("add", "1"), fold("add", "0"));
}

TEST(Normalize, CountsALoopThatGoesDownAndItsCursor) {
  EXPECT_EQ(normalized(overRows(R"(
    %total: f32 = loop ^k %n, %row, f32 0 (%k: i32, %at: i32, %sum: f32) {
      %done: bool = lt %k, i32 1
      if ^test %done { break ^k %sum } else { break ^test }
      %x: f32 = load @a %k
      %y: f32 = load @b %at
      %xy: f32 = mul %x, %y
      %more: f32 = add %sum, %xy
      %next: i32 = sub %k, i32 1
      %further: i32 = add %at, i32 1
      continue ^k %next, %further, %more
    }
    store @c %i, %total)")),
            linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %row: i32 = mul %i, %n
      %0: i32 = neg [no_overflow] %n
      %sum: f32 = for ^1 [independent] %0, i32 0, f32 0 (%k: i32, %sum.1: f32) {
        %1: i32 = neg [no_overflow] %k
        %2: i32 = sub %k, %0
        %3: i32 = add %row, %2
        %x: f32 = load @a %1
        %y: f32 = load @b %3
        %xy: f32 = mul %x, %y
        %more: f32 = add %sum.1, %xy
        continue ^1 %more
      }
      store @c %i, %sum
      continue ^0
    })"));
}

TEST(Normalize, MakesTwoLoopsOfAFlatIndex) {
  EXPECT_EQ(normalized(R"(
    parallel ^t %m (%t: i32) {
      %i: i32 = div %t, %n
      %j: i32 = rem %t, %n
      %x: f32 = load @a %i
      %y: f32 = load @b %j
      %sum: f32 = add %x, %y
      store @c %t, %sum
      continue ^t
    })",
                       50 * 103),
            linesOf(R"(
    for ^0 [independent] i32 0, %rows (%i: i32) {
      for ^1 [independent] i32 0, %n (%j: i32) {
        %0: i32 = mul [no_overflow] %i, %n
        %t: i32 = add [no_overflow] %0, %j
        %x: f32 = load @a %i
        %y: f32 = load @b %j
        %sum: f32 = add %x, %y
        store @c %t, %sum
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Normalize, TurnsAnIkjProductIntoIjk) {
  const std::string clear = loop("z", "i32 0", "%n", "%zero_at: i32 = add %row, %z\nstore @c %zero_at, f32 0");
  const std::string update = loop("j", "i32 0", "%n", R"(
    %b_at: i32 = add %b_row, %j
    %y: f32 = load @b %b_at
    %product: f32 = mul %x, %y
    %c_at: i32 = add %row, %j
    %old: f32 = load @c %c_at
    %new: f32 = add %old, %product
    store @c %c_at, %new)");
  const std::string factor = "%a_at: i32 = add %row, %k\n%x: f32 = load @a %a_at\n%b_row: i32 = mul %k, %n\n";
  EXPECT_EQ(normalized(overRows(clear + loop("k", "i32 0", "%n", factor + update))), linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %row: i32 = mul %i, %n
      for ^1 [independent] i32 0, %n (%z: i32) {
        %zero_at: i32 = add %row, %z
        %c_element: f32 = for ^2 [independent] i32 0, %n, f32 0 (%k: i32, %c_element.1: f32) {
          %a_at: i32 = add %row, %k
          %x: f32 = load @a %a_at
          %b_row: i32 = mul %k, %n
          %b_at: i32 = add %b_row, %z
          %y: f32 = load @b %b_at
          %product: f32 = mul %x, %y
          %new: f32 = add %c_element.1, %product
          continue ^2 %new
        }
        store @c %zero_at, %c_element
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Normalize, MakesABoundOfAGuard) {
  EXPECT_EQ(normalized(overRows(loop("j", "i32 0", "%n", R"(
    %above: bool = gt %j, %i
    if ^guard %above { break ^guard } else {
      %at: i32 = add %row, %j
      store @c %at, f32 1
      break ^guard
    })"))),
            linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %row: i32 = mul %i, %n
      %0: i32 = add %i, i32 1
      for ^1 [independent] i32 0, %0 (%j: i32) {
        %at: i32 = add %row, %j
        store @c %at, f32 1
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Normalize, GuardsAnElementThatALoopMayNeverTouch) {
  EXPECT_EQ(normalized(overRows(loop("k", "i32 0", "%i", R"(
    %x: f32 = load @a %k
    %old: f32 = load @c %i
    %new: f32 = add %old, %x
    store @c %i, %new)"))),
            linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %0: bool = gt %i, i32 0
      if ^1 %0 {
        %1: f32 = load @c %i
        %c_element: f32 = for ^2 [independent] i32 0, %i, %1 (%k: i32, %c_element.1: f32) {
          %x: f32 = load @a %k
          %new: f32 = add %c_element.1, %x
          continue ^2 %new
        }
        store @c %i, %c_element
        break ^1
      } else {
        break ^1
      }
      continue ^0
    })"));
}

TEST(Normalize, SinksAGuardBetweenParallelLoops) {
  EXPECT_EQ(normalized(R"(
    parallel ^i [axis=1] %m (%i: i32) {
      %key: i32 = load @keys %i
      %wanted: bool = gt %key, i32 0
      if ^guard %wanted {
        %row: i32 = mul %i, %n
        parallel ^j %n (%j: i32) {
          %at: i32 = add %row, %j
          store @c %at, f32 1
          continue ^j
        }
        break ^guard
      } else { break ^guard }
      continue ^i
    })"),
            linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %key: i32 = load @keys %i
      %wanted: bool = gt %key, i32 0
      for ^1 [independent] i32 0, %n (%j: i32) {
        if ^2 %wanted {
          %row: i32 = mul %i, %n
          %at: i32 = add %row, %j
          store @c %at, f32 1
          break ^2
        } else {
          break ^2
        }
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Normalize, RestoresTheBoundsOfATriangle) {
  EXPECT_EQ(normalized(R"(
    parallel ^i [axis=1] %m (%i: i32) {
      %end: i32 = max %n, %i
      %count: i32 = sub %end, %i
      parallel ^j [ragged] %count (%iteration: i32) {
        %j: i32 = add %i, %iteration
        %row: i32 = mul %i, %n
        %at: i32 = add %row, %j
        store @c %at, f32 1
        continue ^j
      }
      continue ^i
    })"),
            linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      for ^1 [independent] %i, %n (%j: i32) {
        %row: i32 = mul %i, %n
        %at: i32 = add %row, %j
        store @c %at, f32 1
        continue ^1
      }
      continue ^0
    })"));
}

TEST(Normalize, KeepsTheComponentsOfASmallArrayInValues) {
  const std::string add = loop("axis", "i32 0", "i32 2", R"(
    %at: i32 = add %k, %axis
    %x: f32 = load @a %at
    %old: f32 = load @own %axis
    %new: f32 = add %old, %x
    store @own %axis, %new)");
  EXPECT_EQ(normalized(overRows("clear @own\n" + loop("k", "i32 0", "%n", add) + R"(
    %first: f32 = load @own i32 0
    %second: f32 = load @own i32 1
    %product: f32 = mul %first, %second
    store @c %i, %product)")),
            linesOf(R"(
    for ^0 [independent] i32 0, %m (%i: i32) {
      %own_element: f32, %own_element.1: f32 = for ^1 [independent] i32 0, %n, f32 0, f32 0 (%k: i32, %own_element.2: f32, %own_element.3: f32) {
        %x: f32 = load @a %k
        %new: f32 = add %own_element.2, %x
        %at: i32 = add %k, i32 1
        %x.1: f32 = load @a %at
        %new.1: f32 = add %own_element.3, %x.1
        continue ^1 %new, %new.1
      }
      %product: f32 = mul %own_element, %own_element.1
      store @c %i, %product
      continue ^0
    })"));
}

// For each row: the sums of a matrix's rows, and their maximum.
TEST(Distribute, GivesATileableLoopANestOfItsOwn) {
  NestUnderTest test(R"(
    for ^i [independent] i32 0, %m (%i: i32) {
      %row: i32 = mul %i, %n
      %most: f32 = for ^j [independent] i32 0, %n, f32 0 (%j: i32, %best: f32) {
        %dot: f32 = for ^k [independent] i32 0, %n, f32 0 (%k: i32, %sum: f32) {
          %other: i32 = mul %j, %n
          %b_at: i32 = add %other, %k
          %y: f32 = load @b %b_at
          %more: f32 = add %sum, %y
          continue ^k %more
        }
        %at: i32 = add %row, %j
        store @c %at, %dot
        %better: f32 = max %best, %dot
        continue ^j %better
      }
      store @a %i, %most
      continue ^i
    })");
  EXPECT_TRUE(distribute(test.nest()));
  EXPECT_EQ(test.text(), linesOf(R"(
    parallel ^0 %count (%i: i32) {
      %row: i32 = mul %i, %n
      loop ^1 i32 0 (%j: i32) {
        %0: bool = ge %j, %n
        if ^2 %0 {
          break ^1
        } else {
          break ^2
        }
        %dot: f32 = loop ^3 i32 0, f32 0 (%k: i32, %sum: f32) {
          %1: bool = ge %k, %n
          if ^4 %1 {
            break ^3 %sum
          } else {
            break ^4
          }
          %other: i32 = mul %j, %n
          %b_at: i32 = add %other, %k
          %y: f32 = load @b %b_at
          %more: f32 = add %sum, %y
          %2: i32 = add [no_overflow] %k, i32 1
          continue ^3 %2, %more
        }
        %at: i32 = add %row, %j
        store @c %at, %dot
        %3: i32 = add [no_overflow] %j, i32 1
        continue ^1 %3
      }
      continue ^0
    }
    parallel ^5 %count (%i.1: i32) {
      %row.1: i32 = mul %i.1, %n
      %4: f32 = loop ^6 i32 0, f32 0 (%j2: i32, %5: f32) {
        %6: bool = ge %j2, %n
        if ^7 %6 {
          break ^6 %5
        } else {
          break ^7
        }
        %7: i32 = add %row.1, %j2
        %8: f32 = load @c %7
        %better: f32 = max %5, %8
        %9: i32 = add [no_overflow] %j2, i32 1
        continue ^6 %9, %better
      }
      store @a %i.1, %4
      continue ^5
    })"));
}

// if (a[k] < c[INDEX]) c[INDEX] = a[k]
bool carriesMinimumInto(const std::string& index) {
  return outlineOf(overRows(loop("k", "i32 0", "%n",
                                 fmt::format(R"(
    %x: f32 = load @a %k
    %old: f32 = load @c {0}
    %less: bool = lt %x, %old
    if ^guard %less {{
      store @c {0}, %x
      break ^guard
    }} else {{ break ^guard }})",
                                             index))))
             .find("carries values") != std::string::npos;
}

TEST(Normalize, CarriesAGuardedStoreOnlyToAnElementOfItsOwn) {
  EXPECT_TRUE(carriesMinimumInto("%i"));
  EXPECT_FALSE(carriesMinimumInto("%m"));
}

// c[TO] = c[FROM], for j from START
std::string kindOfCopy(const std::string& start, const std::string& indices) {
  const std::string outline =
      outlineOf(overRows(loop("j", start, "%n", indices + "\n%x: f32 = load @c %from\nstore @c %to, %x")));
  const size_t kind = outline.find("for j: ") + 7;
  return outline.substr(kind, outline.find(',', kind) - kind);
}

TEST(Normalize, FindsAnInnerLoopParallelOnlyIfNoIterationsMeet) {
  const std::string own = "%to: i32 = add %row, %j\n";
  EXPECT_EQ(kindOfCopy("i32 0", own + "%from: i32 = add %to, i32 0"), "parallel");
  EXPECT_EQ(kindOfCopy("i32 1", own + "%from: i32 = sub %to, i32 1"), "in order");
  EXPECT_EQ(kindOfCopy("i32 0", own + "%from: i32 = add %to, %n"), "parallel");
  EXPECT_EQ(kindOfCopy("i32 1", own + "%from: i32 = add %row, i32 0"), "parallel");
  EXPECT_EQ(kindOfCopy("i32 0", own + "%from: i32 = add %row, i32 0"), "in order");
  EXPECT_EQ(kindOfCopy("i32 0", own + "%from: i32 = load @keys %j"), "in order");
  const std::string mirrored = own + "%column: i32 = mul %j, %n\n%from: i32 = add %column, %i";
  EXPECT_EQ(kindOfCopy("%i", mirrored), "parallel");
}

}  // namespace
}  // namespace tornado::passes
