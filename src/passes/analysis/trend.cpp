#include "passes/analysis/trend.h"

namespace tornado::passes {
namespace {

using ir::Value;
using enum ir::Opcode;

// A set of the ways in which a value may move.
using Trend = unsigned;
constexpr Trend kRises = 1;
constexpr Trend kFalls = 2;
constexpr Trend kEither = kRises | kFalls;
constexpr int kSearchDepth = 10;

Trend opposite(Trend trend) { return trend == kRises ? kFalls : trend == kFalls ? kRises : trend; }

Trend trendOf(const Value* value, const Value* root, const Variance& variance, int depth) {
  if (value == root) return kRises;
  if (variance.of(value) == 0) return 0;
  if (depth == 0 || value->kind != Value::Kind::Result || value->op->operands.size() != 2) return kEither;
  const ir::Op& op = *value->op;
  const auto of = [&](size_t operand) { return trendOf(op.operands[operand], root, variance, depth - 1); };
  const bool isExact = op.is(&attr::Arithmetic::neverOverflows);
  const bool byPositive = op.operands[1]->isConstant() && op.operands[1]->bits > 0;
  if (op.code == Min || op.code == Max || (op.code == Add && isExact)) return of(0) | of(1);
  if (op.code == Sub && isExact) return of(0) | opposite(of(1));
  return byPositive && (op.code == Div || op.code == Shr || (op.code == Mul && isExact)) ? of(0) : kEither;
}

}  // namespace

bool isMonotone(const Value* value, const Value* root, const Variance& variance) {
  return trendOf(value, root, variance, kSearchDepth) != kEither;
}

}  // namespace tornado::passes
