// `reduce` and `scan` in IR text, on the default device.
#include <algorithm>
#include <cmath>

#include "api/support.h"

namespace tornado::test {
namespace {

// The body runs for each %x of @in.
Kernel overInput(const std::string& body, const std::string& type = "i32") {
  return Kernel::fromIr("tornado-ir 2\nmemory @in argument " + type + "\nmemory @out argument " + type +
                        "\nmemory @total argument " + type + R"(
    fault index "java.lang.IndexOutOfBoundsException" "Index %d out of bounds for length %d" (I, I)
    entry "scan" (%in_length: i32, %out_length: i32, %total_length: i32) {
      parallel ^all %in_length (%i: i32) {
        %x: )" + type + " = load @in %i\n" +
                        body + R"(
        continue ^all
      }
      return
    })");
}

Ints scrambled(size_t count) {
  Ints values(count);
  for (size_t i = 0; i < count; i++) values[i] = static_cast<int32_t>((i * 7919) % 201) - 100;
  return values;
}

TEST(Scan, GivesTheSumOfAllEarlierTermsAndLeavesTheTotal) {
  const Kernel sums = overInput("%before: i32 = scan [with=add] @total i32 1, %x\nstore @out %i, %before");
  for (const size_t count : {70001, 1, 7, 2050}) {
    const Ints in = scrambled(count);
    Ints expected(count);
    std::exclusive_scan(in.begin(), in.end(), expected.begin(), 5);
    Ints out(count);
    Ints total{9, 5};
    sums(in, out, total);
    EXPECT_EQ(out, expected);
    EXPECT_EQ(total, (Ints{9, expected.back() + in.back()}));
  }
}

TEST(Scan, KeepsTheFirstOfTwoZeros) {
  Floats in(5000, 0.0F);
  std::fill_n(in.begin(), 1234, -1.0F);
  in[1234] = -0.0F;
  Floats out(in.size());
  Floats total{-7};
  overInput("%before: f32 = scan [with=gt] @total i32 0, %x\nstore @out %i, %before", "f32")(in, out, total);
  EXPECT_EQ(out[0], -7);
  EXPECT_EQ(out[1234], -1);
  EXPECT_TRUE(std::all_of(out.begin() + 1235, out.end(), [](float x) { return x == 0 && std::signbit(x); }));
}

TEST(Scan, CompactsAndReportsTheFirstPlaceThatDoesNotFit) {
  const Kernel positives = overInput(R"(%keeps: bool = gt %x, i32 0
    if ^kept %keeps {
      %place: i32 = scan [with=add] @total i32 0, i32 1
      %fits: bool = ult %place, %out_length
      check %fits, %place, %out_length
      store @out %place, %x
      reduce [with=max] @total i32 1, %x
      break ^kept
    } else { break ^kept })");
  const Ints in = scrambled(9001);
  Ints expected;
  std::ranges::copy_if(in, std::back_inserter(expected), [](int32_t x) { return x > 0; });
  Ints out(expected.size());
  Ints total{0, 0};
  positives(in, out, total);
  EXPECT_EQ(out, expected);
  EXPECT_EQ(total, (Ints{static_cast<int32_t>(expected.size()), 100}));

  Ints tooShort(3000);
  total = {0, 0};
  EXPECT_TRUE(fails(TORNADO_KERNEL_FAULT, {"Index 3000 out"}, [&] { positives(in, tooShort, total); }));
}

TEST(Scan, ByKeyRunsInOrder) {
  const Ints in = scrambled(500);
  Ints expected(in.size());
  Ints counts(4);
  for (size_t i = 0; i < in.size(); i++) expected[i] = counts[in[i] & 3]++;
  Ints out(in.size());
  Ints total(4);
  overInput("%key: i32 = and %x, i32 3\n%rank: i32 = scan [with=add] @total %key, i32 1\nstore @out %i, %rank")(in, out,
                                                                                                                total);
  EXPECT_EQ(out, expected);
  EXPECT_EQ(total, counts);
}

TEST(Scan, RefusesAnOperatorThatItsElementsLack) {
  EXPECT_TRUE(isRefused("scan", [] { overInput("%before: f32 = scan [with=xor] @total i32 0, %x", "f32"); }));
  EXPECT_TRUE(isRefused("reduce", [] { overInput("reduce [with=sub] @total i32 0, %x"); }));
}

}  // namespace
}  // namespace tornado::test
