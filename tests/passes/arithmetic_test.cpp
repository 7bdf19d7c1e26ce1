// Which multiplications are fused with additions. What the kernels then compute is tested from Java, on every device.
#include <gtest/gtest.h>

#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/arithmetic/exact_products.h"
#include "passes/arithmetic/multiply_add.h"
#include "passes/simplify/simplify.h"

namespace tornado::passes {
namespace {

// `body` computes %r, of that type.
ir::Module kernelWith(const std::string& type, const std::string& body) {
  return ir::parse("tornado-ir 1\nmemory @out argument " + type + R"(
    memory @bytes argument i8
    entry "t" () {
      return
    }
    kernel "k" (%x: f32, %y: f32, %z: f32, %i: i32, %j: i32) buffers (@out, @bytes) loops 0 {
    )" + body + R"(
      store @out i32 0, %r
      return
    })");
}

// The mnemonics of the ops from the first product on.
std::string fused(const std::string& body, const std::string& type = "f32") {
  ir::Module module = kernelWith(type, body);
  simplify(module);
  markExactProducts(module);
  fuseMultiplyAdds(module);
  ir::verify(module, "fusing");
  std::string names;
  ir::walk(module.kernels[0].body, [&](const ir::Op& op) {
    const bool isShown = op.code <= ir::Opcode::Neg || op.code == ir::Opcode::Fma;
    if (isShown && op.result()->type.isFloat())
      names += (names.empty() ? "" : " ") + std::string(info(op.code).mnemonic);
  });
  return names;
}

// Whether %a * %b + %a, in strict arithmetic, is fused.
bool isExact(const std::string& factors, const std::string& type = "f32") {
  return fused(factors + "\n%p: " + type + " = mul %a, %b\n%r: " + type + " = add %p, %a", type).ends_with("fma");
}

TEST(MultiplyAdd, BothOpsHaveToBeFast) {
  EXPECT_EQ(fused("%p: f32 = mul fast %x, %y\n%r: f32 = add fast %p, %z"), "fma");
  EXPECT_EQ(fused("%p: f32 = mul %x, %y\n%r: f32 = add fast %p, %z"), "mul add");
  EXPECT_EQ(fused("%p: f32 = mul fast %x, %y\n%r: f32 = add %p, %z"), "mul add");
}

TEST(MultiplyAdd, SignsMoveToTheOperands) {
  EXPECT_EQ(fused("%p: f32 = mul fast %x, %y\n%r: f32 = sub fast %z, %p"), "neg fma");
  EXPECT_EQ(fused("%p: f32 = mul fast %x, %y\n%n: f32 = neg %p\n%r: f32 = sub fast %z, %n"), "fma");
}

TEST(MultiplyAdd, AnOpThatIsSharedWithStrictCodeIsStrict) {
  EXPECT_EQ(fused(R"(%p: f32 = mul fast %x, %y
                     %s: f32 = add fast %p, %z
                     %q: f32 = mul %x, %y
                     %t: f32 = add %q, %z
                     %r: f32 = div %s, %t)"),
            "mul add div");
}

TEST(MultiplyAdd, TheFlagSurvivesAsText) {
  const std::string text = ir::print(kernelWith("f32", "%r: f32 = mul fast %x, %y"));
  EXPECT_NE(text.find("mul [fast]"), std::string::npos);
  EXPECT_EQ(ir::print(ir::parse(text)), text);
}

TEST(ExactProducts, FewDigitsInAModerateRange) {
  const std::string half = "%a: f32 = half_to_float %i\n";
  EXPECT_TRUE(isExact(half + "%b: f32 = half_to_float %j"));
  EXPECT_TRUE(isExact(half + "%q: i32 = load @bytes %j\n%b: f32 = convert %q"));
  EXPECT_TRUE(isExact(half + "%n: i32 = and %j, i32 15\n%q: i32 = sub %n, i32 8\n%b: f32 = convert %q"));
  EXPECT_TRUE(isExact("%a: f64 = convert %x\n%b: f64 = convert %y", "f64"));
}

TEST(ExactProducts, NotIfTheyCouldRoundOverflowOrUnderflow) {
  const std::string half = "%a: f32 = half_to_float %i\n";
  EXPECT_FALSE(isExact(half + "%b: f32 = abs %x"));
  EXPECT_FALSE(isExact(half + "%q: i32 = to_short %j\n%b: f32 = convert %q"));
  EXPECT_FALSE(isExact(half + "%q: i32 = and %j, i32 -2\n%b: f32 = convert %q"));
  EXPECT_FALSE(isExact(half + "%b: f32 = abs f32 1.329228e36"));  // 2^120
  EXPECT_FALSE(isExact(half + "%b: f32 = abs f32 7.34684e-40"));  // 2^-130
  EXPECT_FALSE(isExact("%a: f32 = abs %x\n%b: f32 = abs f32 2"));
  EXPECT_FALSE(isExact("%a: f64 = convert %x\n%b: f64 = convert %i", "f64"));
}

}  // namespace
}  // namespace tornado::passes
