#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <map>

#include "ir/builder.h"
#include "ir/evaluate.h"
#include "passes/legalize/arithmetic.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

constexpr Bits kGarbage = 0x5a5a5a5a;

std::vector<Bits> edgesOf(Type type) {
  if (type.isInteger()) {
    std::vector<Bits> edges{0, 1, -1, 2, -7, 31, 32, 65, 0x7f80ff01, INT32_MAX, INT32_MIN};
    if (type.isWide()) edges.insert(edges.end(), {INT64_MAX, INT64_MIN});
    return edges;
  }
  std::vector<Bits> edges;
  for (const double size : {0.0, 1e-40, 1.5, 0x1p31 - 0.5, 0x1p31, 0x1p31 + 1, 0x1p63, 1e30,
                            std::numeric_limits<double>::infinity(), std::numeric_limits<double>::quiet_NaN()}) {
    for (const double value : {size, -size})
      edges.push_back(type.isWide() ? bitsOf(value) : bitsOf(static_cast<float>(value)));
  }
  return edges;
}

double realOf(Type type, Bits bits) { return type.isWide() ? asDouble(bits) : asFloat(bits); }

// What a bare instruction gives.
Bits onMachine(const Op& op, const std::vector<Bits>& operands, const Target& target) {
  const Type from = op.operands[0]->type;
  const Type to = op.result()->type;
  if ((op.code == Div || op.code == Rem) && to.isInteger()) {
    EXPECT_TRUE(operands[1] != 0 && operands[1] != -1) << "the division may trap";
  }
  if (info(op.code).signature == Signature::Shift && (operands[1] < 0 || operands[1] >= 8 * Bits{to.bytes()}))
    return kGarbage;
  if (op.code == Convert && from.isFloat() && to.isInteger()) {
    const double value = std::trunc(realOf(from, operands[0]));
    const double limit = std::ldexp(1.0, (8 * to.bytes()) - 1);
    const bool isCpu = target.backend == Target::Backend::Cpu;
    if (isCpu ? !(value >= -limit && value < limit) : std::isnan(value) && (from.isWide() || to.isWide()))
      return kGarbage;
  }
  if ((op.code == Min || op.code == Max) && to.isFloat()) {
    EXPECT_TRUE(to == kF32 && target.architecture >= 80) << "no instruction treats NaN as Java does";
  }
  return evaluate(op.code, to, from, operands);
}

// Of one lane. The last operand is a constant, or not.
Bits legalized(Opcode code, Type to, const std::vector<Type>& types, const std::vector<Bits>& operands,
               bool hasConstant, const Target& target) {
  Module module;
  Function& kernel = module.kernels.emplace_back();
  std::map<const Value*, Bits> known;
  std::vector<Value*> values;
  for (size_t i = 0; i < types.size(); i++) {
    const bool isConstant = hasConstant && i > 0 && i + 1 == types.size();
    values.push_back(isConstant ? module.constant(types[i], operands[i])
                                : module.newValue(types[i], Value::Kind::Parameter));
    known[values.back()] = operands[i];
  }
  Builder builder(module, kernel.body);
  builder.append(Return, {module.addResult(*builder.append(code, values), to)});
  legalizeArithmetic(module, target);

  for (const Op* op : kernel.body.ops) {
    std::vector<Bits> inputs;
    inputs.reserve(op->operands.size());
    for (const Value* operand : op->operands) inputs.push_back(operand->isConstant() ? operand->bits : known[operand]);
    if (op->code == Return) return inputs[0];
    known[op->result()] = onMachine(*op, inputs, target);
  }
  return kGarbage;
}

void expectJavasResults(Opcode code, Type to, const std::vector<Type>& types, const Target& target) {
  for (const Bits a : edgesOf(types.front())) {
    for (const Bits b : types.size() == 1 ? std::vector<Bits>{0} : edgesOf(types[1])) {
      if (b == 0 && (code == Div || code == Rem)) continue;
      const std::vector<Bits> operands{a, b, a};
      const Bits expected = evaluate(code, to, types[0], operands);
      for (const bool hasConstant : {false, true}) {
        const Bits actual = legalized(code, to, types, operands, hasConstant, target);
        if (to.isFloat() && std::isnan(realOf(to, expected)) && std::isnan(realOf(to, actual))) continue;
        ASSERT_EQ(actual, expected) << info(code).mnemonic << ' ' << toString(types[0]) << ' ' << a << ' ' << b;
      }
    }
  }
}

void expectJavasArithmetic(const Target& target, uint8_t lanes) {
  const Type ints{Scalar::I32, lanes};
  for (const Type integer : {ints, ints.with(Scalar::I64)}) {
    for (const Opcode code : {Div, Rem}) expectJavasResults(code, integer, {integer, integer}, target);
    for (const Opcode code : {Shl, Shr, UShr}) expectJavasResults(code, integer, {integer, ints}, target);
    for (const Scalar real : {Scalar::F32, Scalar::F64})
      expectJavasResults(Convert, integer, {ints.with(real)}, target);
  }
  for (const Type real : {ints.with(Scalar::F32), ints.with(Scalar::F64)}) {
    for (const Opcode code : {Min, Max}) expectJavasResults(code, real, {real, real}, target);
  }
  expectJavasResults(Dp4a, ints, {ints, ints, ints}, target);
}

TEST(LegalArithmetic, IsJavasOnTheCpuDevice) {
  expectJavasArithmetic({}, 1);
  expectJavasArithmetic({}, 8);
}

TEST(LegalArithmetic, IsJavasInPtx) {
  for (const int architecture : {75, 90})
    expectJavasArithmetic({.backend = Target::Backend::Cuda, .architecture = architecture, .emitsPtx = true}, 1);
}

TEST(LegalArithmetic, AnIdleLanesDivisorOfZeroDoesNotTrap) {
  for (const Type type : {Type{Scalar::I32, 8}, Type{Scalar::I64, 4}})
    EXPECT_EQ(legalized(Rem, type, {type, type}, {5, 0}, false, {}), 0);
}

}  // namespace
}  // namespace tornado::passes
