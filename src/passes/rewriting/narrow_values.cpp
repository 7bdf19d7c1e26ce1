#include "passes/rewriting/narrow_values.h"

#include <cstdint>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int kDeepestSearch = 8;

struct Range {
  int64_t least;
  int64_t most;

  bool holds(Range other) const { return least <= other.least && other.most <= most; }
};

Range rangeOf(int bits, bool isSigned) {
  const int64_t count = int64_t{1} << bits;
  return isSigned ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

// For an op whose second operand is this constant.
bool constantConfines(const Op& op, int64_t constant, Range range) {
  constexpr int kIntBits = 32;
  if (constant <= 0) return false;
  if (op.code == And) return range.holds({0, constant});
  if (op.code == Rem) return range.holds({1 - constant, constant - 1});
  return !op.result()->type.isWide() && constant < kIntBits &&
         range.holds(rangeOf(kIntBits - static_cast<int>(constant), op.code == Shr));
}

bool liesIn(const Value* value, Range range, int depth) {
  if (!value->type.isInteger()) return false;
  if (value->isConstant()) return range.holds({value->bits, value->bits});
  if (value->op == nullptr || depth == kDeepestSearch) return false;
  const Op& op = *value->op;
  const auto operandDoes = [&](size_t i) { return liesIn(op.operands[i], range, depth + 1); };
  switch (op.code) {
    case Load:
      return op.memory->element.isNarrow() &&
             range.holds(rangeOf(8 * op.memory->element.bytes(), op.memory->element != ir::kU16));
    case ToByte: return range.holds(rangeOf(8, true));
    case ToShort: return range.holds(rangeOf(16, true));
    case Convert: return operandDoes(0);
    case Min:
    case Max: return operandDoes(0) && operandDoes(1);
    case Select: return operandDoes(1) && operandDoes(2);
    case And:
    case Rem:
    case Shr:
    case UShr: return op.operands[1]->isConstant() && constantConfines(op, op.operands[1]->bits, range);
    default: return false;
  }
}

}  // namespace

bool keepsElementBits(const Op& op, ir::Type element) {
  if (!element.isNarrow()) return false;
  const int64_t mask = rangeOf(8 * element.bytes(), false).most;
  switch (op.code) {
    case ToByte: return element == ir::kI8;
    case ToShort: return true;
    case And: return op.operands[1]->isConstant() && (op.operands[1]->bits & mask) == mask;
    case Convert: return op.operands[0]->type.isInteger() && op.result()->type.isInteger();
    default: return false;
  }
}

const Value* withoutCasts(const Value* value, ir::Type element) {
  while (value->op != nullptr && keepsElementBits(*value->op, element)) value = value->op->operands[0];
  return value;
}

bool fitsInBytes(const Value* value, int bytes, bool isSigned) {
  return liesIn(value, rangeOf(8 * bytes, isSigned), 0);
}

}  // namespace tornado::passes
