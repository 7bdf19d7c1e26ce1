#include "ir/evaluate.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "ir/builder.h"

namespace tornado::ir {
namespace {

using enum Opcode;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

Bits on(Type type, Opcode code, Bits a, Bits b = 0) { return evaluate(code, type, type, {{a, b}}); }
float onFloats(Opcode code, float a, float b = 0) { return asFloat(on(kF32, code, bitsOf(a), bitsOf(b))); }

TEST(Evaluate, IntegersAreJavas) {
  EXPECT_EQ(on(kI32, Add, INT32_MAX, 1), INT32_MIN);
  EXPECT_EQ(on(kI32, Div, INT32_MIN, -1), INT32_MIN);
  EXPECT_EQ(on(kI64, Rem, INT64_MIN, -1), 0);
  EXPECT_EQ(on(kI32, Rem, -7, 2), -1);
  EXPECT_EQ(on(kI32, Abs, INT32_MIN), INT32_MIN);
  EXPECT_EQ(on(kI32, Shl, 1, 33), 2);
  EXPECT_EQ(on(kI64, Shl, 1, 33), int64_t{1} << 33);
  EXPECT_EQ(on(kI32, UShr, -1, -1), 1);
  EXPECT_EQ(on(kI32, LeadingZeros, 0), 32);
}

TEST(Evaluate, FloatsAreJavas) {
  EXPECT_TRUE(std::isnan(onFloats(Min, 1, kNan)));
  EXPECT_TRUE(std::isnan(onFloats(Max, kNan, 1)));
  EXPECT_TRUE(std::isnan(onFloats(Pow, 1, kNan)));
  EXPECT_TRUE(std::signbit(onFloats(Min, 0.0F, -0.0F)));
  EXPECT_FALSE(std::signbit(onFloats(Max, -0.0F, 0.0F)));
  EXPECT_EQ(onFloats(Rem, -5.5F, 2), -1.5F);
  EXPECT_EQ(onFloats(CosPi, 3), -1);
  EXPECT_EQ(onFloats(SinPi, -0.5F), -1);
}

TEST(Evaluate, ConversionsSaturate) {
  EXPECT_EQ(evaluate(Convert, kI32, kF32, {{bitsOf(kNan)}}), 0);
  EXPECT_EQ(evaluate(Convert, kI32, kF64, {{bitsOf(-1e10)}}), INT32_MIN);
  EXPECT_EQ(evaluate(Convert, kI64, kF32, {{bitsOf(1e30F)}}), INT64_MAX);
  EXPECT_EQ(evaluate(FloatToHalf, kI32, kF32, {{bitsOf(-2.0F)}}), -0x4000);
  EXPECT_EQ(evaluate(FloatToHalf, kI32, kF32, {{bitsOf(65520.0F)}}), 0x7c00);
}

class Fold : public testing::Test {
 protected:
  Value* unknown(Type type) { return module.newValue(type, Value::Kind::Parameter); }

  Module module;
  Builder b{module, module.entry.body};
};

TEST_F(Fold, SeesThroughTheJvmsIntBooleans) {
  Value* condition = unknown(kBool);
  EXPECT_EQ(b.apply(Ne, {b.select(condition, b.i32(1), b.i32(0)), b.i32(0)}), condition);
}

TEST_F(Fold, KeepsWhatNanAndNegativeZeroCouldTellApart) {
  Value* x = unknown(kF32);
  EXPECT_NE(b.add(x, b.zero(kF32)), x);
  EXPECT_FALSE(b.apply(Eq, {x, x})->isConstant());
  EXPECT_NE(b.negate(b.apply(Lt, {x, unknown(kF32)}))->producer(Not), nullptr);
}

TEST_F(Fold, NarrowsOnlyTheDoubleFunctionsThatRoundTheSame) {
  Value* wide = b.convert(unknown(kF32), kF64);
  EXPECT_NE(b.convert(b.apply(Sqrt, {wide}), kF32)->producer(Sqrt), nullptr);
  EXPECT_NE(b.convert(b.apply(Sin, {wide}), kF32)->producer(Convert), nullptr);
  EXPECT_NE(b.convert(b.mul(wide, module.constant(kF64, bitsOf(0.1))), kF32)->producer(Convert), nullptr);
}

}  // namespace
}  // namespace tornado::ir
