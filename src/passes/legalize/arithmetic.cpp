#include "passes/legalize/arithmetic.h"

#include <cmath>
#include <limits>
#include <utility>

#include "ir/builder.h"
#include "passes/rewriting/expand.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

class Arithmetic {
 public:
  Arithmetic(Builder& builder, const Target& target) : b_(builder), target_(target) {}

  // Null if the op stays.
  Value* expand(const Op& op) {
    if (op.find<attr::Arithmetic>() == nullptr || op.is(&attr::Arithmetic::isInRange)) return nullptr;
    const Type from = op.operands[0]->type;
    switch (op.code) {
      case Div:
      case Rem: return from.isFloat() ? nullptr : divide(op);
      case Shl:
      case Shr:
      case UShr: return shift(op);
      case Convert:
        return from.isFloat() && op.result()->type.isInteger() ? truncate(op.operands[0], op.result()->type) : nullptr;
      case Min:
      case Max: return from.isFloat() ? extreme(op) : nullptr;
      case Dp4a: return isCpu() ? dotOfBytes(op) : nullptr;
      default: return nullptr;
    }
  }

 private:
  bool isCpu() const { return target_.backend == Target::Backend::Cpu; }

  Value* integer(Type type, int64_t value) const { return b_.module.constant(type, value); }
  Value* real(Type type, double value) const {
    return b_.module.constant(type, type.isWide() ? bitsOf(value) : bitsOf(static_cast<float>(value)));
  }

  Value* inRange(Opcode code, Type type, std::vector<Value*> operands) {
    Op* op = b_.append(code, std::move(operands));
    op->get<attr::Arithmetic>().isInRange = true;
    return b_.module.addResult(*op, type);
  }

  Value* divide(const Op& op) {
    Value* dividend = op.operands[0];
    Value* divisor = op.operands[1];
    const Type type = dividend->type;
    if (divisor->isConstant() && !divisor->is(0) && !divisor->is(-1))
      return op.is(&attr::Arithmetic::hasPositiveDivisor) ? nullptr : inRange(op.code, type, op.operands);
    // What is known of a divisor does not hold for the lanes that are idle.
    if (!type.isVector() && op.is(&attr::Arithmetic::hasPositiveDivisor)) return nullptr;
    Value* isOdd = b_.apply(ULt, {b_.add(divisor, integer(type, 1)), integer(type, 2)});
    Value* safe = b_.select(isOdd, integer(type, 1), divisor);
    Value* result = type.isVector() && !type.isWide() ? divideAsDoubles(op.code, dividend, safe)
                                                      : inRange(op.code, type, {dividend, safe});
    return op.code == Rem ? result : b_.select(isOdd, b_.apply(Neg, {dividend}), result);
  }

  // A quotient of ints is never so near a whole number that rounding it to a double would reach that.
  Value* divideAsDoubles(Opcode code, Value* dividend, Value* divisor) {
    const Type wide = dividend->type.with(Scalar::F64);
    Value* exact = b_.apply(Div, {b_.convert(dividend, wide), b_.convert(divisor, wide)});
    Value* quotient = inRange(Convert, dividend->type, {exact});
    return code == Div ? quotient : b_.sub(dividend, b_.mul(quotient, divisor));
  }

  Value* shift(const Op& op) {
    const Type type = op.result()->type;
    Value* count = op.operands[1];
    return inRange(op.code, type, {op.operands[0], b_.apply(And, {count, integer(count->type, 8 * type.bytes() - 1)})});
  }

  Value* truncate(Value* value, Type to) {
    const Type from = value->type;
    if (!isCpu() && from == kF32 && to == kI32) return nullptr;
    Value* number = b_.select(b_.apply(Eq, {value, value}), value, real(from, 0));
    if (!isCpu()) return b_.module.addResult(*b_.append(Convert, {number}), to);
    const double limit = std::ldexp(1.0, 8 * to.bytes() - 1);
    Value* least = real(from, -limit);
    number = b_.select(b_.apply(Gt, {number, least}), number, least);
    const int64_t greatest = to.isWide() ? std::numeric_limits<int64_t>::max() : std::numeric_limits<int32_t>::max();
    if (from.isWide() && !to.isWide()) {
      Value* most = real(from, static_cast<double>(greatest));
      return inRange(Convert, to, {b_.select(b_.apply(Lt, {number, most}), number, most)});
    }
    // Here the greatest integer is no float. The cast of what does not fit is not selected.
    return b_.select(b_.apply(Lt, {number, real(from, limit)}), inRange(Convert, to, {number}), integer(to, greatest));
  }

  Value* extreme(const Op& op) {
    constexpr int kFirstWithNanModifier = 80;
    Value* a = op.operands[0];
    Value* c = op.operands[1];
    if (!isCpu() && a->type == kF32 && target_.architecture >= kFirstWithNanModifier) return nullptr;
    if (a->isConstant()) std::swap(a, c);
    const Opcode beats = op.code == Min ? Lt : Gt;
    if (c->isConstant()) {
      const double bound = c->type.isWide() ? asDouble(c->bits) : asFloat(c->bits);
      if (std::isnan(bound)) return c;
      Value* result = b_.select(b_.apply(beats, {c, a}), c, a);
      if (bound != 0 || std::signbit(bound) != (op.code == Min)) return result;
      // The other zero has to become this one, which this sum does and changes nothing else.
      if (op.code == Max) return b_.add(result, c);
    }
    if (op.code == Min) return least(a, c);
    return greatest(a, c);
  }

  // Of equal or unordered operands each choice gives its second. Together their bits are -0.0 or a NaN.
  Value* least(Value* a, Value* c) {
    Value* one = b_.apply(Bitcast, {b_.select(b_.apply(Lt, {a, c}), a, c)});
    Value* other = b_.apply(Bitcast, {b_.select(b_.apply(Lt, {c, a}), c, a)});
    return b_.apply(Bitcast, {b_.apply(Or, {one, other})});
  }

  // Here the bits that both choices have are 0.0, but need not be a NaN.
  Value* greatest(Value* a, Value* c) {
    Value* one = b_.apply(Bitcast, {b_.select(b_.apply(Gt, {a, c}), a, c)});
    Value* other = b_.apply(Bitcast, {b_.select(b_.apply(Gt, {c, a}), c, a)});
    Value* both = b_.apply(Bitcast, {b_.apply(And, {one, other})});
    Value* isNumber = b_.apply(Eq, {a, a});
    Value* areNumbers = b_.apply(And, {isNumber, b_.apply(Eq, {c, c})});
    return b_.select(areNumbers, both, real(a->type, std::numeric_limits<double>::quiet_NaN()));
  }

  Value* dotOfBytes(const Op& op) {
    const Type type = op.result()->type;
    Value* sum = op.operands[2];
    for (int bits = 0; bits < 32; bits += 8) {
      const auto byteOf = [&](Value* word) {
        return inRange(Shr, type, {inRange(Shl, type, {word, integer(type, bits)}), integer(type, 24)});
      };
      Value* left = byteOf(op.operands[0]);
      sum = b_.add(sum, b_.mul(left, byteOf(op.operands[1])));
    }
    return sum;
  }

  Builder& b_;
  const Target& target_;
};

}  // namespace

void legalizeArithmetic(Module& module, const Target& target) {
  expandOps(module, [&](Builder& builder, const Op& op) -> Expansion {
    Value* value = Arithmetic(builder, target).expand(op);
    return value != nullptr ? Expansion{{value}} : std::nullopt;
  });
}

}  // namespace tornado::passes
