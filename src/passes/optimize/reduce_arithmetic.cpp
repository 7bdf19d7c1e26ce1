#include "passes/optimize/reduce_arithmetic.h"

#include <bit>
#include <cmath>
#include <optional>
#include <set>

#include "passes/analysis/ranges.h"
#include "passes/rewriting/expand.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

int widthOf(const Value* value) { return 8 * value->type.bytes(); }

// floor(x * multiplier / 2^(width + shift)) is x / divisor.
struct Reciprocal {
  ir::Bits multiplier;
  int shift;
};

// The one with the least shift whose error, times the greatest dividend, stays below a step of the quotient.
Reciprocal reciprocalOf(uint64_t divisor, uint64_t greatest, int width) {
  __extension__ using Wide = unsigned __int128;
  for (int shift = 0;; shift++) {
    const Wide scale = Wide{1} << (width + shift);
    const Wide multiplier = (scale / divisor) + 1;
    if (((multiplier * divisor) - scale) * greatest < scale) return {static_cast<ir::Bits>(multiplier), shift};
  }
}

// The divisor is above 1. `greatest` bounds a dividend that is known not to be negative.
Value* quotientOf(Builder& b, Value* x, uint64_t divisor, std::optional<uint64_t> greatest) {
  const int width = widthOf(x);
  const auto shifted = [&](ir::Opcode code, Value* value, int count) { return b.apply(code, {value, b.i32(count)}); };
  if (greatest && *greatest < divisor) return b.zero(x->type);
  if (std::has_single_bit(divisor)) {
    const int zeros = std::countr_zero(divisor);
    if (greatest) return shifted(Shr, x, zeros);
    Value* bias = shifted(UShr, zeros == 1 ? x : shifted(Shr, x, width - 1), width - zeros);
    return shifted(Shr, b.add(x, bias), zeros);
  }
  const Reciprocal reciprocal = reciprocalOf(divisor, greatest.value_or(uint64_t{1} << (width - 1)), width);
  Value* multiplier = b.module.constant(x->type, reciprocal.multiplier);
  Value* high = b.module.addResult(*b.append(MulHigh, {x, multiplier}), x->type);
  if (greatest) return shifted(UShr, high, reciprocal.shift);
  // The product took a negative dividend for 2^width more, and the shift rounds down where Java rounds towards zero.
  Value* sign = shifted(Shr, x, width - 1);
  return b.sub(shifted(Shr, b.add(b.mul(sign, multiplier), high), reciprocal.shift), sign);
}

Value* divideByConstant(Builder& b, const Op& op, const IntRange* range) {
  Value* x = op.operands[0];
  const ir::Bits divisor = op.operands[1]->bits;
  if (divisor == (x->type.isWide() ? INT64_MIN : INT32_MIN) || std::abs(divisor) < 2) return nullptr;
  const ir::Bits size = std::abs(divisor);
  const auto greatest = range != nullptr && range->low >= 0 ? std::optional<uint64_t>(range->high) : std::nullopt;
  if (op.code == Rem && greatest && range->high >= size && std::has_single_bit(static_cast<uint64_t>(size)))
    return b.apply(And, {x, b.module.constant(x->type, size - 1)});
  Value* quotient = quotientOf(b, x, size, greatest);
  if (op.code == Rem) return b.add(b.mul(quotient, b.module.constant(x->type, -size)), x);
  return divisor < 0 ? b.apply(Neg, {quotient}) : quotient;
}

// The reciprocal of a power of two is exact, if it is in range.
Value* divideFloat(Builder& b, Value* x, Value* divisor) {
  const double number = x->type.isWide() ? ir::asDouble(divisor->bits) : ir::asFloat(divisor->bits);
  int exponent = 0;
  if (std::abs(std::frexp(number, &exponent)) != 0.5 || std::abs(exponent) > 120) return nullptr;
  return b.mul(x, b.convert(b.module.constant(ir::kF64, ir::bitsOf(1 / number)), x->type));
}

// Whether a < b + slack, if the ranges tell.
Value* isBelow(Builder& builder, IntRange a, IntRange b, int slack) {
  if (a.high < b.low + slack) return builder.boolean(true);
  return a.low >= b.high + slack ? builder.boolean(false) : nullptr;
}

Value* settleByRanges(Builder& builder, const Op& op, IntRange a, IntRange b) {
  switch (op.code) {
    case ULt: return a.low >= 0 && b.low >= 0 ? isBelow(builder, a, b, 0) : nullptr;
    case Lt: return isBelow(builder, a, b, 0);
    case Le: return isBelow(builder, a, b, 1);
    case Gt: return isBelow(builder, b, a, 0);
    case Ge: return isBelow(builder, b, a, 1);
    case Eq:
    case Ne: return a.high < b.low || b.high < a.low ? builder.boolean(op.code == Ne) : nullptr;
    case Min: return a.high <= b.low ? op.operands[0] : b.high <= a.low ? op.operands[1] : nullptr;
    case Max: return a.high <= b.low ? op.operands[1] : b.high <= a.low ? op.operands[0] : nullptr;
    case And: {
      const bool isMask = b.low == b.high && b.low > 0 && std::has_single_bit(static_cast<uint64_t>(b.low) + 1);
      return isMask && a.low >= 0 && a.high <= b.low ? op.operands[0] : nullptr;
    }
    default: return nullptr;
  }
}

class Reducer {
 public:
  explicit Reducer(ir::Function& function) : ranges_(rangesOfOperands(function)) {}

  // Null if the op stays.
  Value* reduce(Builder& b, const Op& op) {
    const auto found = ranges_.find(&op);
    const IntRange* ranges = found != ranges_.end() ? found->second.data() : nullptr;
    if (op.code != Div && op.code != Rem)
      return ranges != nullptr ? settleByRanges(b, op, ranges[0], ranges[1]) : nullptr;
    Value* x = op.operands[0];
    Value* divisor = op.operands[1];
    if (x->type.isFloat()) return op.code == Div && divisor->isConstant() ? divideFloat(b, x, divisor) : nullptr;
    if (divisor->isConstant()) return divideByConstant(b, op, ranges);
    if (op.code == Div) divided_.emplace(x, divisor);
    if (op.code == Div || !divided_.contains({x, divisor})) return nullptr;
    Value* quotient = b.apply(Div, {x, divisor});
    if (op.is(&attr::Arithmetic::hasPositiveDivisor)) quotient->op->markSafe();
    return b.sub(x, b.mul(quotient, divisor));
  }

 private:
  OperandRanges ranges_;
  std::set<std::pair<const Value*, const Value*>> divided_;
};

}  // namespace

void reduceArithmetic(ir::Module& module, ir::Function& function) {
  Reducer reducer(function);
  expandOps(module, function, [&](Builder& b, const Op& op) -> Expansion {
    Value* value = reducer.reduce(b, op);
    return value != nullptr ? Expansion{{value}} : std::nullopt;
  });
}

}  // namespace tornado::passes
