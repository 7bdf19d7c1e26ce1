// The pure ops. Each float instruction names its rounding, which also forbids the driver to fuse it with another.
#include <fmt/format.h>

#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "codegen/ptx/assembler.h"

namespace tornado::codegen::ptx {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using enum ir::Opcode;

constexpr int64_t kLowWord = 0xffffffff;

// The instruction for an op with the same operands, where "{0}" is the type's name, and "{1}" its size in bits.
std::string_view plainMnemonic(const Op& op) {
  const Type type = op.operands[0]->type;
  const bool isFloat = type.isFloat();
  const Value* last = op.operands.back();
  const bool isInRange = op.is(&attr::Arithmetic::isInRange);
  const bool divides = isInRange || op.is(&attr::Arithmetic::hasPositiveDivisor) ||
                       (last->isConstant() && !last->is(0) && !last->is(-1));
  const bool shifts = isInRange || (last->isConstant() && last->bits >= 0 && last->bits < 8 * type.bytes());
  switch (op.code) {
    case Add: return isFloat ? "add.rn.{0}" : "add.{0}";
    case Sub: return isFloat ? "sub.rn.{0}" : "sub.{0}";
    case Mul: return isFloat ? "mul.rn.{0}" : "mul.lo.{0}";
    case MulHigh: return "mul.hi.u{1}";
    case Div: return isFloat ? "div.rn.{0}" : divides ? "div.{0}" : "";
    case Rem: return !isFloat && divides ? "rem.{0}" : "";
    case Min: return !isFloat ? "min.{0}" : type.isWide() ? "" : "min.NaN.f32";
    case Max: return !isFloat ? "max.{0}" : type.isWide() ? "" : "max.NaN.f32";
    case Neg: return "neg.{0}";
    case Abs: return "abs.{0}";
    case And: return type.isBool() ? "and.pred" : "and.b{1}";
    case Or: return type.isBool() ? "or.pred" : "or.b{1}";
    case Xor: return type.isBool() ? "xor.pred" : "xor.b{1}";
    case Not: return type.isBool() ? "not.pred" : "not.b{1}";
    case Shl: return shifts ? "shl.b{1}" : "";
    case Shr: return shifts ? "shr.s{1}" : "";
    case UShr: return shifts ? "shr.u{1}" : "";
    case PopCount: return "popc.b{1}";
    case LeadingZeros: return "clz.b{1}";
    case Dp4a: return "dp4a.s32.s32";
    case Sqrt: return "sqrt.rn.{0}";
    case Floor: return "cvt.rmi.{0}.{0}";
    case Ceil: return "cvt.rpi.{0}.{0}";
    case Rint: return "cvt.rni.{0}.{0}";
    case Fma: return "fma.rn.{0}";
    case EstimateReciprocal: return type.isWide() ? "" : "rcp.approx.ftz.f32";
    case EstimateReciprocalRoot: return type.isWide() ? "" : "rsqrt.approx.ftz.f32";
    default: return "";
  }
}

bool isComparison(const Op& op) { return info(op.code).signature == ir::Signature::Compare; }

// "lt.s32". With a NaN only `ne` holds, so that one and the opposites of the others are unordered.
std::string relationOf(const Op& comparison, bool isNegated) {
  static constexpr std::array kHolds = {"eq", "ne", "lt", "le", "gt", "ge", "lt"};
  static constexpr std::array kFails = {"ne", "eq", "ge", "gt", "le", "lt", "ge"};
  const Type type = comparison.operands[0]->type;
  const char* name = (isNegated ? kFails : kHolds)[static_cast<size_t>(comparison.code) - static_cast<size_t>(Eq)];
  if (comparison.code == ULt) return fmt::format("{}.{{}}u{}", name, 8 * type.bytes());
  const bool isUnordered = type.isFloat() && (comparison.code == Ne) != isNegated;
  return fmt::format("{}{}.{{}}{}", name, isUnordered ? "u" : "", typeName(type));
}

class Arithmetic {
 public:
  Arithmetic(Assembler& a, const Op& op) : a_(a), op_(op), in_(op.operands), type_(op.result()->type) {}

  void spell() {
    if (isComparison(op_)) return compare(op_, false);
    if (type_.isInteger() && (multiplyAdd() || widening() || bitField() || rotate())) return;
    if (type_.isBool() && combinedComparison()) return;
    switch (op_.code) {
      case Select: return select();
      case Convert: return convert();
      case Bitcast: return a_.alias(op_.result(), a_.inRegister(in_[0]));
      case ToByte: return define("cvt.s32.s8", {a_.inRegister(in_[0])});
      case ToShort: return define("cvt.s32.s16", {a_.inRegister(in_[0])});
      case HalfToFloat: return define("cvt.f32.f16", {a_.inRegister(lowBits(in_[0], 2))});
      case FloatToHalf: return define("cvt.s32.s16", {halfOf(a_, in_[0])});
      case TrailingZeros: {
        const Type from = in_[0]->type;
        return define(fmt::format("clz.{}", bitsName(from)),
                      {a_.compute(from, fmt::format("brev.{}", bitsName(from)), {a_.operand(in_[0])})});
      }
      default: return plain();
    }
  }

 private:
  void define(std::string_view mnemonic, std::vector<Operand> inputs) {
    a_.computeInto(a_.define(op_.result()), mnemonic, std::move(inputs));
  }

  void plain() {
    const std::string_view mnemonic = plainMnemonic(op_);
    if (mnemonic.empty() || op_.results.size() != 1) cannotSpell(op_);
    const Type from = in_[0]->type;
    if (op_.code == Div && from.isFloat() && in_[0]->is(from.isWide() ? ir::bitsOf(1.0) : ir::bitsOf(1.0F)))
      return define(fmt::format("rcp.rn.{}", typeName(from)), {a_.operand(in_[1])});
    std::vector<Operand> inputs;
    inputs.reserve(in_.size());
    for (const Value* input : in_) inputs.push_back(from.isBool() ? a_.inRegister(input) : a_.operand(input));
    define(fmt::format(fmt::runtime(mnemonic), typeName(from), 8 * from.bytes()), std::move(inputs));
  }

  // With `other`, the comparison is combined with that as this op says.
  void compare(const Op& comparison, bool isNegated, const Value* other = nullptr) {
    const std::string combiner = other != nullptr ? fmt::format("{}.", info(op_.code).mnemonic) : "";
    std::string pattern = fmt::format(fmt::runtime("setp." + relationOf(comparison, isNegated) + " =, #, #"), combiner);
    std::vector inputs{a_.operand(comparison.operands[0]), a_.operand(comparison.operands[1])};
    if (other != nullptr) {
      const Condition condition = a_.condition(other);
      pattern += condition.isNegated ? ", !#" : ", #";
      inputs.emplace_back(condition.reg);
    }
    a_.emit(Assembler::Kind::Pure, std::move(pattern), {a_.define(op_.result())}, std::move(inputs));
  }

  bool combinedComparison() {
    if (op_.code != And && op_.code != Or && op_.code != Xor && op_.code != Not) return false;
    for (size_t i = in_.size(); i-- > 0;) {
      const Op* negation = a_.absorbable(in_[i], Not);
      const Value* test = negation != nullptr ? negation->operands[0] : in_[i];
      if (test->op == nullptr || !isComparison(*test->op) || a_.absorbable(test, test->op->code) == nullptr) continue;
      compare(*test->op, (negation != nullptr) != (op_.code == Not), op_.code == Not ? nullptr : in_[1 - i]);
      return true;
    }
    return false;
  }

  void select() {
    if (type_.isBool()) {
      const Register otherwise = a_.inRegister(in_[2]);
      const Register differs = a_.compute(type_, "xor.pred", {a_.inRegister(in_[1]), otherwise});
      return define("xor.pred", {a_.compute(type_, "and.pred", {differs, a_.inRegister(in_[0])}), otherwise});
    }
    const Condition condition = a_.condition(in_[0]);
    const size_t first = condition.isNegated ? 2 : 1;
    define(fmt::format("selp.{}", typeName(type_)),
           {a_.operand(in_[first]), a_.operand(in_[3 - first]), condition.reg});
  }

  void convert() {
    const Type from = in_[0]->type;
    if (from == type_) return a_.alias(op_.result(), a_.inRegister(in_[0]));
    const bool isExact = from.isFloat() == type_.isFloat() && (type_.isWide() || type_.isInteger());
    const char* rounding = isExact ? "" : type_.isFloat() ? ".rn" : ".rzi";
    define(fmt::format("cvt{}.{}.{}", rounding, typeName(type_), typeName(from)), {a_.inRegister(in_[0])});
  }

  // The int that a long is the signed or unsigned extension of.
  std::optional<Operand> narrowed(const Value* value, bool isSigned) {
    if (value->isConstant()) {
      const bool fits = isSigned ? std::in_range<int32_t>(value->bits) : std::in_range<uint32_t>(value->bits);
      return fits ? std::optional(literal(value->bits)) : std::nullopt;
    }
    if (const Op* mask = value->producer(And); !isSigned)
      return mask != nullptr && mask->operands[1]->is(kLowWord) ? narrowed(mask->operands[0], true) : std::nullopt;
    const Op* cast = value->producer(Convert);
    if (cast == nullptr || cast->operands[0]->type != ir::kI32) return std::nullopt;
    return a_.operand(cast->operands[0]);
  }

  struct Product {
    std::string form;  // "lo.s32"
    std::vector<Operand> factors;
  };

  // Of a `mul`, or of a `shl` by a constant.
  std::optional<Product> productOf(const Op* op) {
    if (op == nullptr) return std::nullopt;
    Value factor{.type = type_, .kind = Value::Kind::Constant};
    const Value* second = op->operands[1];
    if (op->code == Shl) {
      if (!second->isConstant() || second->bits < 0 || second->bits > 30) return std::nullopt;
      factor.bits = int64_t{1} << second->bits;
      second = &factor;
    }
    for (const bool isSigned : {true, false}) {
      const auto left = type_.isWide() ? narrowed(op->operands[0], isSigned) : std::nullopt;
      const auto right = left ? narrowed(second, isSigned) : std::nullopt;
      if (right) return Product{isSigned ? "wide.s32" : "wide.u32", {*left, *right}};
    }
    if (op->code == Shl && type_.isWide()) return std::nullopt;
    return Product{fmt::format("lo.{}", typeName(type_)), {a_.operand(op->operands[0]), a_.operand(second)}};
  }

  bool multiplyAdd() {
    for (size_t i = 0; op_.code == Add && i < 2; i++) {
      const Op* multiplication = a_.absorbable(in_[i], Mul);
      auto product = productOf(multiplication != nullptr ? multiplication : a_.absorbable(in_[i], Shl));
      if (!product) continue;
      product->factors.push_back(a_.operand(in_[1 - i]));
      define("mad." + product->form, std::move(product->factors));
      return true;
    }
    return false;
  }

  bool widening() {
    if (!type_.isWide()) return false;
    if (const auto word = op_.code == And && in_[1]->is(kLowWord) ? narrowed(in_[0], true) : std::nullopt) {
      if (word->reg != kNone) define("cvt.u64.u32", {*word});
      return word->reg != kNone;
    }
    auto product = op_.code == Mul || op_.code == Shl ? productOf(&op_) : std::nullopt;
    if (product) define("mul." + product->form, std::move(product->factors));
    return product.has_value();
  }

  // Some bits from the middle of an int.
  bool bitField() {
    const bool masks = op_.code == And && type_ == ir::kI32 && in_[1]->isConstant() && in_[1]->bits > 0 &&
                       std::has_single_bit(static_cast<uint64_t>(in_[1]->bits) + 1);
    if (!masks && op_.code != ToByte && op_.code != ToShort) return false;
    const int bits = masks ? std::popcount(static_cast<uint64_t>(in_[1]->bits)) : op_.code == ToByte ? 8 : 16;
    const Op* shift = a_.absorbable(in_[0], in_[0]->producer(Shr) != nullptr ? Shr : UShr);
    const Value* start = shift != nullptr ? shift->operands[1] : nullptr;
    if (start == nullptr || !start->isConstant() || start->bits < 0 || start->bits + bits > 32) return false;
    define(masks ? "bfe.u32" : "bfe.s32", {a_.operand(shift->operands[0]), a_.operand(start), literal(bits)});
    return true;
  }

  bool rotate() {
    for (size_t i = 0; op_.code == Or && type_ == ir::kI32 && i < 2; i++) {
      const Op* up = in_[i]->producer(Shl);
      const Op* down = in_[1 - i]->producer(UShr);
      if (up == nullptr || down == nullptr || !up->operands[1]->isConstant()) continue;
      const int64_t count = up->operands[1]->bits;
      if (count <= 0 || count >= 32 || !down->operands[1]->is(32 - count)) continue;
      define("shf.l.wrap.b32", {a_.operand(down->operands[0]), a_.operand(up->operands[0]), literal(count)});
      return true;
    }
    return false;
  }

  Assembler& a_;
  const Op& op_;
  const std::vector<Value*>& in_;
  Type type_;
};

}  // namespace

const Value* lowBits(const Value* value, int bytes) {
  const int64_t mask = (int64_t{1} << 8 * bytes) - 1;
  while (value->kind == Value::Kind::Result) {
    const Op& op = *value->op;
    const bool keeps = op.code == ToShort || (op.code == ToByte && bytes == 1) ||
                       (op.code == And && op.operands[1]->isConstant() && (op.operands[1]->bits & mask) == mask);
    if (!keeps) break;
    value = op.operands[0];
  }
  return value;
}

Register halfOf(Assembler& a, const Value* value) {
  return a.once({nullptr, value, true}, [&] { return a.compute(ir::kI32, "cvt.rn.f16.f32", {a.inRegister(value)}); });
}

bool spellArithmetic(Assembler& a, const Op& op) {
  if (!op.isPure() || op.operands.empty() || op.memory != nullptr) return false;
  Arithmetic(a, op).spell();
  return true;
}

}  // namespace tornado::codegen::ptx
