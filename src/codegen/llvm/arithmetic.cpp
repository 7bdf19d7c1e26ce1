#include "codegen/llvm/arithmetic.h"

#include <numeric>
#include <vector>

namespace tornado::codegen::llvm {
namespace {

using ir::Type;
using enum ir::Opcode;

class Arithmetic {
 public:
  Arithmetic(const ir::Op& op, Writer& writer)
      : op_(op), out_(writer), to_(op.result()->type), from_(op.operands.empty() ? to_ : op.operands[0]->type) {}

  std::optional<Operand> spell() {
    const bool isFloat = from_.isFloat();
    switch (op_.code) {
      case Add: return binary(isFloat ? "fadd" : wrapping("add"));
      case Sub: return binary(isFloat ? "fsub" : wrapping("sub"));
      case Mul: return binary(isFloat ? "fmul" : wrapping("mul"));
      case Div: return isFloat ? binary("fdiv") : divide("sdiv");
      case Rem: return isFloat ? std::nullopt : divide("srem");
      case Min: return isFloat ? std::nullopt : std::optional(function("smin"));
      case Max: return isFloat ? std::nullopt : std::optional(function("smax"));
      case Neg: return isFloat ? result("fneg {}", in(0)) : binary(wrapping("sub"), constant(to_, 0), in(0));
      case Abs: return isFloat ? function("fabs") : total("abs");
      case MulHigh: return upperProduct();
      case And: return binary("and");
      case Or: return binary("or");
      case Xor: return binary("xor");
      case Not: return binary("xor", in(0), constant(to_, -1));
      case Shl: return shift("shl");
      case Shr: return shift("ashr");
      case UShr: return shift("lshr");
      case PopCount: return cast("trunc", function("ctpop"));
      case LeadingZeros: return cast("trunc", total("ctlz"));
      case TrailingZeros: return cast("trunc", total("cttz"));
      case Eq: return binary(isFloat ? "fcmp oeq" : "icmp eq");
      case Ne: return binary(isFloat ? "fcmp une" : "icmp ne");
      case Lt: return binary(isFloat ? "fcmp olt" : "icmp slt");
      case Le: return binary(isFloat ? "fcmp ole" : "icmp sle");
      case Gt: return binary(isFloat ? "fcmp ogt" : "icmp sgt");
      case Ge: return binary(isFloat ? "fcmp oge" : "icmp sge");
      case ULt: return binary("icmp ult");
      case Select: return result("select {}, {}, {}", in(0), in(1), in(2));
      case Convert: return convert();
      case Bitcast: return cast("bitcast", in(0));
      case ToByte: return cast("sext", cast("trunc", in(0), "i8"));
      case ToShort: return cast("sext", cast("trunc", in(0), "i16"));
      case HalfToFloat: return cast("fpext", cast("bitcast", cast("trunc", in(0), "i16"), "half"));
      case FloatToHalf: return cast("sext", cast("bitcast", cast("fptrunc", in(0), "half"), "i16"));
      case Sqrt:
      case Floor:
      case Ceil:
      case Rint:
      case Fma: return function(info(op_.code).mnemonic);
      case LaneId: return laneNumbers();
      case Splat: return out_.splat(in(0), to_.lanes);
      case Extract: return extract();
      case AnyLane: return binary("icmp ne", maskBits(), {"", "0"});
      case LaneBits: return cast("zext", maskBits());
      default: return std::nullopt;
    }
  }

 private:
  Operand in(size_t index) const { return out_.operand(op_.operands[index]); }

  template <typename... Arguments>
  Operand result(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return out_.compute(typeName(to_), format, std::forward<Arguments>(arguments)...);
  }

  Operand binary(std::string_view instruction, const Operand& left, const Operand& right) {
    return result("{} {}, {}", instruction, left, right.name);
  }
  Operand binary(std::string_view instruction) { return binary(instruction, in(0), in(1)); }

  Operand cast(std::string_view instruction, const Operand& value) {
    return out_.cast(instruction, value, typeName(to_));
  }
  Operand cast(std::string_view instruction, const Operand& value, std::string_view lane) {
    return out_.cast(instruction, value, vectorOf(lane, to_.lanes));
  }

  // What is proved of a thread does not hold for an idle lane.
  std::string wrapping(const std::string& instruction) const {
    return op_.is(&attr::Arithmetic::neverOverflows) && !to_.isVector() ? instruction + " nsw" : instruction;
  }

  Operand function(std::string_view name, const std::vector<Operand>& arguments) {
    return out_.intrinsic(typeName(from_), fmt::format("{}.{}", name, suffix(from_)), arguments);
  }
  Operand function(std::string_view name) { return function(name, out_.operands(op_)); }
  // The flag keeps zero, or the least integer, from giving poison.
  Operand total(std::string_view name) { return function(name, {in(0), constant(ir::kBool, 0)}); }

  std::optional<Operand> divide(std::string_view instruction) {
    if (!op_.is(&attr::Arithmetic::isInRange) && !op_.is(&attr::Arithmetic::hasPositiveDivisor)) return std::nullopt;
    return binary(instruction);
  }

  std::optional<Operand> shift(std::string_view instruction) {
    if (!op_.is(&attr::Arithmetic::isInRange)) return std::nullopt;
    const ir::Value& count = *op_.operands[1];
    if (count.isConstant()) return binary(instruction, in(0), constant(to_, count.bits & (8 * to_.bytes() - 1)));
    return result("freeze {}", binary(instruction, in(0), cast("zext", in(1))));
  }

  Operand upperProduct() {
    const int bits = 8 * to_.bytes();
    const std::string twice = fmt::format("i{}", 2 * bits);
    const Operand left = cast("zext", in(0), twice);
    const Operand right = cast("zext", in(1), twice);
    const Operand product = out_.compute(left.type, "mul {}, {}", left, right.name);
    const std::string count = to_.isVector() ? fmt::format("splat ({} {})", twice, bits) : std::to_string(bits);
    return cast("trunc", out_.compute(left.type, "lshr {}, {}", product, count));
  }

  std::optional<Operand> convert() {
    const bool widens = to_.bytes() > from_.bytes();
    if (to_.isFloat()) return cast(!from_.isFloat() ? "sitofp" : widens ? "fpext" : "fptrunc", in(0));
    if (!from_.isFloat()) return cast(!widens ? "trunc" : from_.scalar == ir::Scalar::U16 ? "zext" : "sext", in(0));
    if (!op_.is(&attr::Arithmetic::isInRange)) return std::nullopt;
    return result("freeze {}", cast("fptosi", in(0)));
  }

  Operand laneNumbers() const {
    std::vector<int> lanes(to_.lanes);
    std::iota(lanes.begin(), lanes.end(), op_.get<attr::Lanes>().offset);
    return to_.isVector() ? integers(lanes) : constant(to_, lanes[0]);
  }

  Operand extract() {
    const Operand lane = result("extractelement {}, {}", in(0), in(1));
    const ir::Value& index = *op_.operands[1];
    return index.isConstant() && index.bits >= 0 && index.bits < from_.lanes ? lane : result("freeze {}", lane);
  }

  Operand maskBits() { return out_.cast("bitcast", in(0), fmt::format("i{}", from_.lanes)); }

  const ir::Op& op_;
  Writer& out_;
  Type to_;
  Type from_;
};

}  // namespace

std::optional<Operand> spellArithmetic(const ir::Op& op, Writer& writer) { return Arithmetic(op, writer).spell(); }

}  // namespace tornado::codegen::llvm
