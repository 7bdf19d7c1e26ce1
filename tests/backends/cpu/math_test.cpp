// The math functions on vectors: their errors, their exact results, and that a lane is as a scalar.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backends/cpu/harness.h"
#include "passes/math_interpreter.h"

namespace tornado::cpu::testing {
namespace {

using passes::testing::Arguments;
using passes::testing::arguments;
using passes::testing::ExpandedFunction;
using passes::testing::kMathFunctions;
using passes::testing::MathFunction;
using passes::testing::typeName;

// `body` computes %r from %x and %y.
template <typename T>
std::string kernelWith(const std::string& body) {
  return fmt::format(R"(memory @x argument {0}
memory @y argument {0}
memory @r argument {0}
kernel "k" (%n: i32) buffers (@x, @y, @r) loops 1 {{
  parallel ^p %n (%i: i32) {{
    %x: {0} = load @x %i
    %y: {0} = load @y %i
    {1}
    store @r %i, %r
    continue ^p
  }}
  return
}}
)",
                     typeName<T>(), body);
}

template <typename T>
std::string kernelOf(const std::string& name, bool isBinary) {
  return kernelWith<T>(fmt::format("%r: {} = {} %x{}", typeName<T>(), name, isBinary ? ", %y" : ""));
}

template <typename T>
std::vector<T> resultsOf(const Compiled& compiled, Arguments<T> at) {
  const int64_t count = std::ssize(at.x);
  std::vector<T> results(count);
  EXPECT_GT(compiled.lanes(), 1);
  compiled.run({.extent = {count, 1, 1}, .buffers = {at.x, at.y, results}, .scalars = {count}});
  return results;
}

// How many of the expected results differ in their bits, any NaN being as good as another.
template <typename T>
int differences(const std::vector<T>& results, const std::vector<T>& expected) {
  int count = 0;
  for (size_t i = 0; i < expected.size(); i++) {
    const bool areNaN = std::isnan(results[i]) && std::isnan(expected[i]);
    count += areNaN || ir::bitsOf(results[i]) == ir::bitsOf(expected[i]) ? 0 : 1;
  }
  return count;
}

template <typename T>
void expectWithinBoundsAndAsScalars() {
  const bool isPortable = OnEachTarget::GetParam() == 2;
  const ir::Target target{.hasFma = !isPortable && __builtin_cpu_supports("fma") != 0};
  const Arguments<T> many = arguments<T>(10'000);
  const Arguments<T> first = arguments<T>(300);
  for (const MathFunction& function : kMathFunctions) {
    const std::vector<T> results =
        resultsOf(OnEachTarget::compile(kernelOf<T>(function.name, function.isBinary)), many);
    const auto worst = worstError(function, many, results);
    EXPECT_LE(worst.ulps, function.mostUlps<T>()) << fmt::format("{} {:a} {:a}", function.name, worst.x, worst.y);
    EXPECT_EQ(differences(results, ExpandedFunction<T>(function, target)(first)), 0) << function.name;
  }
}

TORNADO_TEST_ON_TARGETS(VectorMath, 0, 2, 3);

TEST_P(VectorMath, FloatsAreWithinTheirBoundsAndAsScalars) { expectWithinBoundsAndAsScalars<float>(); }
TEST_P(VectorMath, DoublesAreWithinTheirBoundsAndAsScalars) { expectWithinBoundsAndAsScalars<double>(); }

template <typename T>
void expectPairsAsSingles() {
  const Arguments<T> at = arguments<T>(1000);
  std::vector<T> expected = resultsOf(OnEachTarget::compile(kernelOf<T>("sin", false)), at);
  std::ranges::transform(expected, resultsOf(OnEachTarget::compile(kernelOf<T>("cos", false)), at), expected.begin(),
                         std::divides());
  const std::string both = fmt::format("%s: {0} = sin %x\n%c: {0} = cos %x\n%r: {0} = div %s, %c", typeName<T>());
  EXPECT_EQ(differences(resultsOf(OnEachTarget::compile(kernelWith<T>(both)), at), expected), 0);
}

TEST_P(VectorMath, ASineAndACosineAreTheSameTogether) {
  expectPairsAsSingles<float>();
  expectPairsAsSingles<double>();
}

TEST_P(VectorMath, AConstantExponentChangesNoResult) {
  Arguments<float> at = arguments<float>(1000);
  const Compiled general = compile(kernelOf<float>("pow", true));
  for (const float exponent : {0.5F, 1.5F, 3.0F, -3.0F}) {
    std::ranges::fill(at.y, exponent);
    const Compiled special = compile(kernelWith<float>(fmt::format("%r: f32 = pow %x, f32 {:.1f}", exponent)));
    EXPECT_EQ(differences(resultsOf(special, at), resultsOf(general, at)), 0) << exponent;
  }
}

template <typename T>
void expectExactResults() {
  Arguments<T> at;
  std::vector<T> powers;
  for (int base = -300; base <= 300; ++base) {
    double power = 1;
    for (int exponent = 0; exponent < 54 && std::abs(power) < 0x1p53; ++exponent) {
      at.x.push_back(static_cast<T>(base));
      at.y.push_back(static_cast<T>(exponent));
      powers.push_back(static_cast<T>(power));
      power *= base;
    }
  }
  EXPECT_EQ(resultsOf(OnEachTarget::compile(kernelOf<T>("pow", true)), at), powers);

  std::vector<T> tens{1};
  std::vector<T> logarithms{0};
  while (tens.size() <= 22) {
    tens.push_back(10 * tens.back());
    logarithms.push_back(logarithms.back() + 1);
  }
  EXPECT_EQ(resultsOf<T>(OnEachTarget::compile(kernelOf<T>("log10", false)), {tens, tens}), logarithms);
}

TEST_P(VectorMath, IsExactWhereJavaPromisesIt) {
  expectExactResults<float>();
  expectExactResults<double>();
}

}  // namespace
}  // namespace tornado::cpu::testing
