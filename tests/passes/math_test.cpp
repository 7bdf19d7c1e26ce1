// The math functions as the PTX emitter gets them, and where their code goes. tests/backends/cpu runs them on vectors.
#include <gtest/gtest.h>

#include "passes/math_interpreter.h"

namespace tornado::passes::testing {
namespace {

const ir::Target kGpu = ir::Target::cuda(1);

template <typename T>
void expectWithinBounds(int count) {
  const Arguments<T> at = arguments<T>(count);
  for (const MathFunction& function : kMathFunctions) {
    const WorstError worst = worstError(function, at, ExpandedFunction<T>(function, kGpu)(at));
    EXPECT_LE(worst.ulps, function.mostUlps<T>()) << fmt::format("{} {:a} {:a}", function.name, worst.x, worst.y);
  }
}

TEST(Math, FloatsAreWithinTheirBoundsAtAGpusWorst) { expectWithinBounds<float>(2000); }
TEST(Math, DoublesAreWithinTheirBoundsOnAGpu) { expectWithinBounds<double>(1000); }

// `body` computes %r from %x.
ir::Module expanded(const std::string& body) {
  ir::Module module = ir::parseLegalized(R"(tornado-ir 2
    memory @out argument f32
    entry "t" () {
      return
    }
    kernel "k" (%x: f32) buffers (@out) loops 0 {
    )" + body + R"(
      store @out i32 0, %r
      return
    })");
  expandMath(module, kGpu);
  ir::verify(module, "expanding");
  return module;
}

// Of the ops that always run.
std::string mnemonics(const ir::Module& module) {
  std::string names;
  for (const ir::Op* op : module.kernels[0].body.ops)
    names += (names.empty() ? "" : " ") + std::string(info(op->code).mnemonic);
  return names;
}

TEST(Math, UsualArgumentsTakeNoBranchAndNoDouble) {
  for (const MathFunction& function : kMathFunctions) {
    const ir::Module module = expanded("%r: f32 = " + function.name + (function.isBinary ? " %x, %x" : " %x"));
    EXPECT_EQ(mnemonics(module).find("call"), std::string::npos) << function.name;
    for (const ir::Op* op : module.kernels[0].body.ops) {
      EXPECT_TRUE(op->regions.empty() || op->is(&attr::If::isRare)) << function.name;
      for (const ir::Value* result : op->results) EXPECT_FALSE(result->type.isWide()) << function.name;
    }
  }
}

TEST(Math, APowerOfOneHalfIsASquareRoot) {
  const std::string names = mnemonics(expanded("%r: f32 = pow %x, f32 0.5"));
  EXPECT_NE(names.find("sqrt"), std::string::npos);
  EXPECT_EQ(names.find("fma"), std::string::npos);
}

TEST(Math, ASmallWholePowerNeedsNoLogarithm) {
  EXPECT_EQ(mnemonics(expanded("%r: f32 = pow %x, f32 5.0")).find("fma"), std::string::npos);
  EXPECT_NE(mnemonics(expanded("%r: f32 = pow %x, f32 5.5")).find("fma"), std::string::npos);
}

TEST(Math, AnglesShareOneRareRoutine) {
  const ir::Module module = expanded("%s: f32, %c: f32 = sin %x\n%t: f32 = tan %s\n%r: f32 = add %c, %t");
  ASSERT_EQ(module.routines.size(), 1);
  EXPECT_EQ(module.routines[0].name, "reduce_angle_f32");
  EXPECT_TRUE(module.routines[0].isRare);
}

TEST(Math, AFunctionThatIsUsedVeryOftenIsCalled) {
  const auto chain = [](int length) {
    std::string body = "%v0: f32 = exp %x\n";
    for (int i = 1; i < length; i++) body += fmt::format("%v{}: f32 = exp %v{}\n", i, i - 1);
    return expanded(body + fmt::format("%r: f32 = log %v{}", length - 1));
  };
  EXPECT_TRUE(chain(16).routines.empty());
  const ir::Module many = chain(1000);
  ASSERT_EQ(many.routines.size(), 1);
  EXPECT_EQ(many.routines[0].name, "exp_f32");
  EXPECT_LT(many.kernels[0].body.ops.size(), 1100);
}

}  // namespace
}  // namespace tornado::passes::testing
