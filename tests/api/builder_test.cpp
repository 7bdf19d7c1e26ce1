#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "api/support.h"

namespace tornado::test {
namespace {

using IntArray = const Array<int32_t>&;
using FloatArray = const Array<float>&;

// What C++ must refuse to compile.
static_assert(!std::is_assignable_v<Int&, int>);
static_assert(!std::is_assignable_v<Element<int32_t>&, int>, "a copy of an element is only its value");
static_assert(!std::is_assignable_v<Element<float>, Value<double>>);
static_assert(!std::is_assignable_v<Var<int32_t>&, float>);
static_assert(!std::is_convertible_v<Int, Value<bool>> && !std::is_constructible_v<bool, Value<bool>>);
static_assert(!std::is_convertible_v<Floats, Argument> && std::is_convertible_v<std::span<float>, Argument>);
static_assert(std::is_same_v<decltype(std::declval<Int>() / 2.0F), Value<float>>);
static_assert(std::is_same_v<decltype(std::declval<Int>() % int64_t{2}), Value<int64_t>>);

static_assert(Half(3.0F) / 2 == 1.5F);

// The same text is a device function and plain C++.
template <typename T>
auto mix(const T& x) {
  return ((x * 3 - 7) / 2 + x % 5 - (x << 2) + (x >> 1)) ^ ((~x & 12) | (-x + 100 / (x | 1)));
}

TEST(Builder, IntegerOperatorsAreThoseOfCpp) {
  const Kernel kernel("mix", [](IntArray x) { parallelFor(x.length(), [&](const Int& i) { x[i] = mix(x[i]); }); });
  Ints x = countingFrom(-50, 101);
  kernel(x);
  for (int i = 0; i < 101; ++i) EXPECT_EQ(x[i], mix(i - 50));
}

TEST(Builder, PromotesCastsAndCallsMath) {
  const Kernel kernel(
      "math", [](const Value<float>& a, const Value<int64_t>& big, const Value<bool>& flag, const Array<double>& out) {
        out[0] = sqrt(a) + 1;
        out[1] = big * 2 + cast<int32_t>(a);
        out[2] = select(flag, pow(a, 2), -1.0F);
        out[3] = max(abs(-a), 3) + min(big, 1);
        out[4] = bitCast<int32_t>(a) + popcount(big) + cast<int32_t>(!flag);
        out[5] = fma(a, 2, 0.5) + a % 2.0F;
      });
  std::array<double, 6> out{};
  kernel(6.25F, int64_t{1} << 40, true, out);
  EXPECT_EQ(out[0], 3.5);
  EXPECT_EQ(out[1], 0x1p41 + 6);
  EXPECT_NEAR(out[2], 39.0625, 1e-4);
  EXPECT_EQ(out[3], 7.25);
  EXPECT_EQ(out[4], std::bit_cast<int32_t>(6.25F) + 1);
  EXPECT_EQ(out[5], 13.25);
}

TEST(Builder, VariablesPassThroughLoopsAndBranches) {
  const Kernel kernel("collatz", [](IntArray out) {
    parallelFor(out.length(), [&](const Int& i) {
      Var n = i + 1;
      Var steps = 0;
      const Var untouched = i;
      whileLoop([&] { return n != 1; },
                [&] {
                  when(n % 2 == 0, [&] { n /= 2; }, [&] { n = 3 * n + 1; });
                  steps++;
                });
      serialFor(20, 0, -3, [&](const Int& k) {
        continueIf(k == 14);
        serialFor(k, [&](const Int& j) { when(j < 2, [&] { steps += k; }); });
        breakIf(k < i);
      });
      out[i] = steps + untouched;
    });
  });
  Ints out(40);
  kernel(out);
  for (int i = 0; i < 40; ++i) {
    int steps = 0;
    for (int n = i + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    for (int k = 20; k > 0; k -= 3) {
      if (k == 14) continue;
      steps += 2 * k;
      if (k < i) break;
    }
    EXPECT_EQ(out[i], steps + i) << i;
  }
}

TEST(Builder, LogicalOperatorsShortCircuit) {
  const Kernel kernel("guarded", [](IntArray x, IntArray out) {
    parallelFor(out.length(), [&](const Int& i) {
      const Value inside = i < x.length();
      out[i] = cast<int32_t>(inside && x[i] > 0 && 6 / x[i] == 3) + 2 * cast<int32_t>(i >= x.length() || x[i] == 0);
    });
  });
  const Ints x{0, 2, 3};
  Ints out(5);
  kernel(x, out);
  EXPECT_EQ(out, (Ints{2, 1, 0, 2, 2}));
}

TEST(Builder, ElementsAreReadWhereTheyAreWritten) {
  const Kernel swap("swap", [](IntArray x) {
    const auto first = x[0];
    x[0] = x[1];
    x[1] = first;
    x[2] *= 10;
    x[2] /= 2;
  });
  Ints x{1, 2, 3};
  swap(x);
  EXPECT_EQ(x, (Ints{2, 1, 15}));
}

TEST(Builder, NestedParallelLoopsMultiplyMatrices) {
  const Kernel kernel("multiply", [](FloatArray a, FloatArray b, FloatArray c, const Int& n) {
    parallelFor(n, [&](const Int& row) {
      parallelFor(n, [&](const Int& column) {
        Var sum = 0.0F;
        serialFor(n, [&](const Int& k) { sum += a[row * n + k] * b[k * n + column]; });
        c[row * n + column] = sum;
      });
    });
  });
  constexpr size_t kSize = 9;
  const Floats a = countingFrom(0.0F, kSize * kSize);
  Floats c(a.size());
  kernel(a, a, c, kSize);
  for (size_t at = 0; at < c.size(); ++at) {
    float sum = 0;
    for (size_t k = 0; k < kSize; ++k) sum += a[at / kSize * kSize + k] * a[k * kSize + at % kSize];
    EXPECT_EQ(c[at], sum);
  }
}

TEST(Builder, ReducesInParallel) {
  const Kernel kernel("reduce", [](IntArray x, const Reduce<int64_t>& sum, const Reduce<int32_t>& most) {
    parallelFor(x.length(), [&](const Int& i) {
      sum[0] += x[i];
      most[0] = max(most[0], x[i]);
    });
  });
  const Ints x = countingFrom(1, 5000);
  std::array<int64_t, 1> sum{10};
  Ints most{0};
  testing::internal::CaptureStderr();
  kernel(x, sum, most);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "") << "a loop that runs in order has a warning";
  EXPECT_EQ(sum[0], 10 + 5000 * 5001 / 2);
  EXPECT_EQ(most[0], 5000);
}

TEST(Builder, GroupsShareLocalMemory) {
  const Kernel kernel("reverse", [](IntArray x, IntArray total) {
    const Array tile = localArray<int32_t>(64);
    const Array own = privateArray<int32_t>(4);
    own[localId() % 4] = x[globalId()];
    tile[localId()] = own[0] + own[1] + own[2] + own[3];
    barrier();
    x[globalId()] = tile[groupSize() - 1 - localId()];
    const Value neighbour = shuffleDown(localId(), 1);
    returnIf(localId() != 0);
    total.atomicAdd(0, groupId() + neighbour);
  });
  Ints x = countingFrom(0, 256);
  Ints total{0};
  kernel(Grid{.local = 64}, x, total);
  for (int i = 0; i < 256; ++i) EXPECT_EQ(x[i], i / 64 * 64 + 63 - i % 64);
  EXPECT_EQ(total[0], 6 + 4);
}

template <typename T>
void expectIncrement(T before, T after) {
  const Kernel kernel("increment", [](const Array<T>& x, const Array<double>& seen) {
    seen[0] = x[0];
    x[0] += 1;
  });
  const std::array start{before};
  DeviceArray x(start);
  std::array<double, 1> seen{};
  kernel(x, seen);
  EXPECT_EQ(seen[0], static_cast<double>(before));
  EXPECT_EQ(x.read()[0], after);
}

TEST(Builder, ArraysOfEveryType) {
  expectIncrement<int8_t>(127, -128);
  expectIncrement<uint8_t>(255, 0);
  expectIncrement<int16_t>(-5, -4);
  expectIncrement<uint16_t>(65535, 0);
  expectIncrement<Half>(Half(-2.5F), Half(-1.5F));
  const Kernel negate("negate",
                      [](const Array<bool>& x) { parallelFor(x.length(), [&](const Int& i) { x[i] = !x[i]; }); });
  std::array flags{true, false};
  negate(flags);
  EXPECT_EQ(flags, (std::array{false, true}));
}

TEST(Builder, HalfOnTheHostRoundsAsOnTheDevice) {
  Floats values{0.0F, -0.0F, 65519.0F, 65520.0F, 1e9F, 1e-9F, INFINITY};
  for (int bits = 0; bits < 0x7c00; bits += 7) {
    Half low;
    Half high;
    low.bits = bits;
    high.bits = bits + 1;
    values.insert(values.end(), {low, -(low + high) / 2});
  }
  std::vector<Half> halves(values.size());
  Floats back(values.size());
  Kernel("narrow", [](FloatArray x, const Array<Half>& y, FloatArray z) {
    parallelFor(x.length(), [&](const Int& i) {
      y[i] = x[i];
      z[i] = y[i];
    });
  })(values, halves, back);
  for (size_t i = 0; i < values.size(); ++i) {
    ASSERT_EQ(Half(values[i]).bits, halves[i].bits) << values[i];
    ASSERT_EQ(halves[i], back[i]);
  }
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(NAN))));
}

TEST(Builder, ParametersMayBeChosenAtRunTime) {
  const std::vector<Ints> inputs{{1, 2}, {10, 20}, {100, 200}};
  const Kernel sum("sum", [&] {
    const auto out = parameter<Array<int32_t>>();
    std::vector<Array<int32_t>> terms;
    while (terms.size() < inputs.size()) terms.push_back(parameter<Array<int32_t>>());
    parallelFor(out.length(), [&](const Int& i) {
      for (const auto& term : terms) out[i] += term[i];
    });
  });
  Ints out(2);
  sum(out, Arguments(inputs.begin(), inputs.end()));
  EXPECT_EQ(out, (Ints{111, 222}));
}

TEST(Builder, OneArrayMayBePassedTwiceAndArraysMayBeEmpty) {
  const Kernel kernel("alias", [](IntArray a, IntArray b) {
    a[0] = 5;
    b[1] = b[0] + 1;
  });
  Ints x(2);
  kernel(x, x);
  EXPECT_EQ(x, (Ints{5, 6}));
  affine()(2, x, x);
  EXPECT_EQ(x, (Ints{11, 13}));
  Ints none;
  affine()(2, none, none);
  affine()(2, x, DeviceArray<int32_t>(0));
}

TEST(Builder, IrTextGivesTheSameKernel) {
  const std::string text = affine().ir();
  EXPECT_NE(text.find("marked"), std::string::npos);
  const Ints in{1, 2};
  Ints out(2);
  Kernel::fromIr(text)(in, out, 3);
  EXPECT_EQ(out, (Ints{4, 7}));
  EXPECT_TRUE(isRefused("line 2", [] { Kernel::fromIr("tornado-ir 1\nnonsense"); }));
}

TEST(Builder, FaultsNameTheirLine) {
  int line = 0;
  const Kernel kernel("faulty", [&](IntArray x, const Int& at, const Int& divisor) {
    parallelFor(x.length(), [&](const Int& i) {
      line = __LINE__;
      const Value element = x[at];
      const Value quotient = element / divisor;
      x[i] = quotient;
    });
  });
  Ints x{8};
  try {
    kernel(x, 3, 1);
    ADD_FAILURE();
  } catch (const KernelFault& fault) {
    EXPECT_EQ(fault.file(), __FILE__);
    EXPECT_EQ(fault.line(), line + 1);
    EXPECT_EQ(fault.what(),
              __FILE__ ":" + std::to_string(line + 1) + ": Index 3 out of bounds for length 1, in the kernel faulty");
  }
  EXPECT_TRUE(fails(TORNADO_KERNEL_FAULT, {std::to_string(line + 2) + ": Division by zero"}, [&] { kernel(x, 0, 0); }));
}

TEST(Builder, MisuseIsAnError) {
  std::optional<Int> escaped;
  EXPECT_TRUE(fails(TORNADO_INVALID_ARGUMENT, {"builder_test.cpp:", "outside the loop or branch"}, [&] {
    Kernel("escape", [&](IntArray x) {
      serialFor(3, [&](const Int& i) { escaped.emplace(i); });
      x[0] = *escaped;
    });
  }));
  EXPECT_TRUE(isRefused("only while its body runs", [&] { *escaped + 1; }));
  EXPECT_TRUE(isRefused("not of this kernel", [&] { Kernel("other", [&](IntArray x) { x[0] = *escaped; }); }));
  EXPECT_TRUE(isRefused("not in a loop", [] { Kernel("stray", [] { breakIf(true); }); }));
  EXPECT_TRUE(isRefused("step cannot be 0", [] { Kernel("stuck", [] { serialFor(0, 1, 0, [](const Int&) {}); }); }));
  EXPECT_TRUE(isRefused("too large", [] { Kernel("far", [](IntArray x) { x[size_t{1} << 40] = 0; }); }));
  EXPECT_TRUE(isRefused("0, 1 or 2", [] { Kernel("axis", [] { globalId(3); }); }));
  EXPECT_TRUE(isRefused("array of u32", [] { Kernel("unsigned", [](const Array<uint32_t>&) {}); }));
}

TEST(Builder, ArgumentsAreChecked) {
  Ints x(4);
  const Ints constant(4);
  Floats floats(4);
  EXPECT_TRUE(isRefused("affine takes 3 arguments, and is given 2", [&] { affine()(x, x); }));
  EXPECT_TRUE(
      isRefused("Parameter 1 of affine is a value of i32, and is given a value of f32", [&] { affine()(1.0F, x, x); }));
  EXPECT_TRUE(isRefused("Parameter 2 of affine is an array of i32, and is given an array of f32",
                        [&] { affine()(1, floats, x); }));
  EXPECT_TRUE(isRefused("Parameter 3 of affine is written", [&] { affine()(1, x, constant); }));
  EXPECT_TRUE(isRefused("4294967296 does not fit", [&] { affine()(int64_t{1} << 32, x, x); }));
  EXPECT_TRUE(fails(TORNADO_UNSUPPORTED, {"share memory"}, [&] { affine()(1, x, std::span(x).subspan(1)); }));
}

}  // namespace
}  // namespace tornado::test
