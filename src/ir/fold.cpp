#include "ir/fold.h"

#include <algorithm>
#include <array>

#include "ir/evaluate.h"

namespace tornado::ir {
namespace {

using enum Opcode;

bool isCommutative(Opcode code) {
  return code == Add || code == Mul || code == Min || code == Max || code == And || code == Or || code == Xor ||
         code == Eq || code == Ne;
}

bool isOrdering(Opcode code) { return code >= Lt && code <= Ge; }

const Op* selectOfConstants(const Value* value) {
  const Op* select = value->producer(Select);
  return select != nullptr && select->operands[1]->isConstant() && select->operands[2]->isConstant() ? select : nullptr;
}

// The JVM holds a boolean as the int 0 or 1.
Value* conditionBehind(const Value* value) {
  const Op* select = value->producer(Select);
  if (select == nullptr || !select->operands[1]->is(1) || !select->operands[2]->is(0)) return nullptr;
  return select->operands[0];
}

Value* foldNot(Builder& b, Value* x) {
  if (x->kind != Value::Kind::Result) return nullptr;
  const Op& op = *x->op;
  if (op.code == Not) return op.operands[0];
  const bool invertible = op.code == Eq || op.code == Ne || (isOrdering(op.code) && !op.operands[0]->type.isFloat());
  return invertible ? b.apply(inverted(op.code), op.operands) : nullptr;
}

Value* foldSelect(Builder& b, Value* condition, Value* x, Value* y) {
  if (condition->isConstant()) return condition->is(0) ? y : x;
  if (x == y) return x;
  if (const Op* negation = condition->producer(Not)) return b.select(negation->operands[0], y, x);
  if (x->type == kI32 && x->is(0) && y->is(1)) {
    if (Value* opposite = foldNot(b, condition)) return b.select(opposite, y, x);
  }
  if (!x->type.isBool()) return nullptr;
  if (x->isConstant()) return x->is(1) ? b.apply(Or, {condition, y}) : b.apply(And, {b.negate(condition), y});
  if (y->isConstant()) return y->is(0) ? b.apply(And, {condition, x}) : b.apply(Or, {b.negate(condition), x});
  return nullptr;
}

Value* foldOffset(Builder& b, Value* x, Bits offset) {
  for (const Opcode code : {Add, Sub}) {
    const Op* inner = x->producer(code);
    if (inner == nullptr || !inner->operands[1]->isConstant() || !x->name.empty()) continue;
    Value* total = b.apply(code, {b.module.constant(x->type, offset), inner->operands[1]});
    return b.add(inner->operands[0], total);
  }
  return nullptr;
}

Value* foldWithConstant(Builder& b, Opcode code, Value* x, Value* k) {
  const Bits ones = x->type.isBool() ? 1 : -1;
  switch (code) {
    case Add: return k->is(0) ? x : foldOffset(b, x, k->bits);
    case Sub: return k->is(0) ? x : foldOffset(b, x, b.apply(Neg, {k})->bits);
    case Mul: return k->is(0) ? k : k->is(1) ? x : nullptr;
    case Div: return k->is(1) ? x : nullptr;
    case Rem: return k->is(1) ? b.zero(x->type) : nullptr;
    case And: return k->is(0) ? k : k->is(ones) ? x : nullptr;
    case Or: return k->is(0) ? x : k->is(ones) ? k : nullptr;
    case Xor: return k->is(0) ? x : k->is(ones) ? b.apply(Not, {x}) : nullptr;
    case Shl:
    case Shr:
    case UShr: return (k->bits & ((8 * x->type.bytes()) - 1)) == 0 ? x : nullptr;
    case ULt: return k->is(0) ? b.boolean(false) : nullptr;
    default: return nullptr;
  }
}

// Two bounds on one integer are one bound.
Value* foldBounds(Builder& b, Opcode code, const Value* x, const Value* y) {
  if (x->kind != Value::Kind::Result || !isOrdering(x->op->code) || y->producer(x->op->code) == nullptr) return nullptr;
  Value* subject = x->op->operands[0];
  if (subject != y->op->operands[0] || subject->type.isFloat()) return nullptr;
  const bool isUpper = x->op->code == Lt || x->op->code == Le;
  return b.apply(x->op->code,
                 {subject, b.apply(isUpper == (code == And) ? Min : Max, {x->op->operands[1], y->op->operands[1]})});
}

Value* foldIntegers(Builder& b, Opcode code, Value* x, Value* y) {
  const bool bitwise = info(code).signature == Signature::Bitwise;
  if (y->isConstant()) {
    const Op* select = selectOfConstants(x);
    if (select != nullptr && (bitwise || info(code).signature == Signature::Compare)) {
      return b.select(select->operands[0], b.apply(code, {select->operands[1], y}),
                      b.apply(code, {select->operands[2], y}));
    }
    return foldWithConstant(b, code, x, y);
  }
  if (x == y) {
    if (code == Sub || code == Xor) return b.zero(x->type);
    if (code == And || code == Or || code == Min || code == Max) return x;
    if (info(code).signature == Signature::Compare) return b.boolean(code == Eq || code == Le || code == Ge);
  }
  if (x->type.isBool() && code != Xor) return foldBounds(b, code, x, y);
  if (bitwise && conditionBehind(x) != nullptr && conditionBehind(y) != nullptr) {
    return b.select(b.apply(code, {conditionBehind(x), conditionBehind(y)}), b.module.constant(x->type, 1),
                    b.zero(x->type));
  }
  return nullptr;
}

// The float that a double was widened from, if there is one.
Value* asExactFloat(Builder& b, Value* value) {
  if (value->isConstant()) {
    Value* narrow = b.convert(value, kF32);
    return b.convert(narrow, kF64) == value ? narrow : nullptr;
  }
  const Op* widening = value->producer(Convert);
  return widening != nullptr && widening->operands[0]->type == kF32 ? widening->operands[0] : nullptr;
}

// A double has over twice a float's precision, so for these ops rounding twice is the same as rounding once.
Value* foldInFloat(Builder& b, const Op& op) {
  if (op.code > Abs && (op.code < Sqrt || op.code > Rint)) return nullptr;
  std::vector<Value*> operands;
  operands.reserve(op.operands.size());
  for (Value* operand : op.operands) operands.push_back(asExactFloat(b, operand));
  if (std::ranges::count(operands, nullptr) != 0) return nullptr;
  Value* result = b.apply(op.code, operands);
  if (op.is(&attr::Arithmetic::isFast) && result->producer(op.code) != nullptr)
    result->op->get<attr::Arithmetic>().isFast = true;
  return result;
}

// The JVM computes these two powers so.
Value* foldPower(Builder& b, Value* base, Value* exponent) {
  if (!exponent->isConstant()) return nullptr;
  const double power = asDouble(b.convert(exponent, kF64)->bits);
  return power == 1 ? base : power == 2 ? b.mul(base, base) : nullptr;
}

Value* foldConvert(Builder& b, Type to, Value* x) {
  if (x->type == to) return x;
  if (const Op* inner = x->producer(Convert)) {
    Value* source = inner->operands[0];
    const bool lossless = x->type.isWide() && (source->type == kI32 || (source->type == kF32 && x->type.isFloat()));
    if (lossless) return b.convert(source, to);
  }
  return to == kF32 && x->type == kF64 && x->kind == Value::Kind::Result ? foldInFloat(b, *x->op) : nullptr;
}

bool fitsIn(const Value* value, Type narrow) {
  if (const Op* load = value->producer(Load)) return load->memory->element == kI8 || load->memory->element == narrow;
  if (value->producer(ToByte) != nullptr) return true;
  return narrow == kI16 && (value->producer(ToShort) != nullptr || value->producer(FloatToHalf) != nullptr);
}

Value* foldUnary(Builder& b, Opcode code, Type type, Value* x) {
  switch (code) {
    case Not: return foldNot(b, x);
    case Convert: return foldConvert(b, type, x);
    case Neg:
    case Bitcast: return x->producer(code) != nullptr ? x->op->operands[0] : nullptr;
    case ToByte: return fitsIn(x, kI8) ? x : nullptr;
    case ToShort: return fitsIn(x, kI16) ? x : nullptr;
    case HalfToFloat: return x->producer(ToShort) != nullptr ? b.apply(code, {x->op->operands[0]}) : nullptr;
    default: return nullptr;
  }
}

}  // namespace

Opcode inverted(Opcode code) {
  static constexpr std::array kInverse = {Ne, Eq, Ge, Gt, Le, Lt};
  return kInverse[static_cast<size_t>(code) - static_cast<size_t>(Eq)];
}

Opcode mirrored(Opcode code) {
  static constexpr std::array kMirror = {Gt, Ge, Lt, Le};
  return isOrdering(code) ? kMirror[static_cast<size_t>(code) - static_cast<size_t>(Lt)] : code;
}

Value* fold(Builder& builder, Opcode code, Type type, std::vector<Value*>& operands) {
  if (!canEvaluate(code)) return nullptr;
  if (std::ranges::all_of(operands, &Value::isConstant)) {
    std::array<Bits, 3> bits{};
    std::ranges::transform(operands, bits.begin(), &Value::bits);
    return builder.module.constant(type, evaluate(code, type, operands[0]->type, {bits.data(), operands.size()}));
  }
  if (type.isVector()) return nullptr;
  if (code == Select) return foldSelect(builder, operands[0], operands[1], operands[2]);
  if (operands.size() == 1) return foldUnary(builder, code, type, operands[0]);
  if (code == Pow) return foldPower(builder, operands[0], operands[1]);
  if (operands.size() != 2 || operands[0]->type.isFloat()) return nullptr;
  if (operands[0]->isConstant()) {
    if (isOrdering(code)) return builder.apply(mirrored(code), {operands[1], operands[0]});
    if (isCommutative(code)) std::swap(operands[0], operands[1]);
  }
  return foldIntegers(builder, code, operands[0], operands[1]);
}

}  // namespace tornado::ir
