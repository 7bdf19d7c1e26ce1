#include "codegen/dialect.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>

#include "codegen/exact_cases.h"
#include "codegen/printer.h"

namespace tornado::codegen {
namespace {

using ir::Opcode;
using ir::Type;
using enum ir::Opcode;

Expression asUnsigned(const Spelling& spelling, const Expression& operand, Type type) {
  Expression result = operand.signedType.empty() ? cast(spelling.unsignedName(type), operand) : operand;
  result.signedType = spelling.signedName(type);
  return result;
}

Expression withSignedType(const Spelling& spelling, Expression expression, Type type) {
  expression.signedType = spelling.signedName(type);
  return expression;
}

std::string_view symbolOf(Opcode code, Type type) {
  switch (code) {
    case Add: return "+";
    case Sub: return "-";
    case Mul: return "*";
    case Div: return "/";
    case Rem: return "%";
    case And: return type.isBool() ? "&&" : "&";
    case Or: return type.isBool() ? "||" : "|";
    case Xor: return type.isBool() ? "!=" : "^";
    case Shl: return "<<";
    case Shr:
    case UShr: return ">>";
    case Eq: return "==";
    case Ne: return "!=";
    case Le: return "<=";
    case Gt: return ">";
    case Ge: return ">=";
    default: return "<";
  }
}

template <typename Real>
Expression realLiteral(Real value, std::string_view suffix) {
  std::string digits = fmt::format("{}", value);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return {digits.append(suffix), std::signbit(value) ? Precedence::Unary : Precedence::Primary};
}

Expression integerLiteral(int64_t value, std::string_view suffix = {}) {
  const bool wide = !suffix.empty();
  // C has no negative literals, and the least value's magnitude does not fit its type.
  if (value == (wide ? std::numeric_limits<int64_t>::min() : std::numeric_limits<int32_t>::min())) {
    return {fmt::format("{}{} - 1", value + 1, suffix), Precedence::Additive};
  }
  return {fmt::format("{}{}", value, suffix), value < 0 ? Precedence::Unary : Precedence::Primary};
}

Expression callHelper(const ir::Op& op, std::span<const Expression> operands) {
  return call(fmt::format("java_{}_{}", info(op.code).mnemonic, toString(op.operands[0]->type)), operands);
}

Expression callMath(const Spelling& spelling, std::string_view name, Type type, std::span<const Expression> operands) {
  return call(fmt::format("{}{}", name, type.isWide() ? "" : spelling.floatSuffix), operands);
}

// One unsigned operand makes C's arithmetic unsigned, which wraps.
Expression arithmetic(const Spelling& spelling, const ir::Op& op, std::span<const Expression> operands, bool mustWrap) {
  const Type type = op.result()->type;
  const bool isUnsigned = !operands.front().signedType.empty() || !operands.back().signedType.empty();
  const Expression left = mustWrap && !isUnsigned ? asUnsigned(spelling, operands[0], type) : operands[0];
  const Expression result = op.code == Neg ? prefix("-", left) : infix(left, symbolOf(op.code, type), operands[1]);
  return mustWrap || isUnsigned ? withSignedType(spelling, result, type) : result;
}

Expression shift(const Spelling& spelling, const ir::Op& op, std::span<const Expression> operands) {
  const Type type = op.result()->type;
  const int mask = (8 * type.bytes()) - 1;
  const ir::Value& count = *op.operands[1];
  const Expression masked =
      count.isConstant() ? integerLiteral(count.bits & mask) : infix(operands[1], "&", integerLiteral(mask));
  if (op.code == Shr) return infix(operands[0], ">>", masked);
  return withSignedType(spelling, infix(asUnsigned(spelling, operands[0], type), symbolOf(op.code, type), masked),
                        type);
}

}  // namespace

std::string Dialect::typeName(Type type) const {
  const auto names = std::to_array<std::string_view>(
      {"bool", "signed char", "short", "unsigned short", "int", spelling_.signedLong, "float", "double"});
  return std::string(names[static_cast<size_t>(type.scalar)]);
}

Expression Dialect::constant(const ir::Value& value) const {
  const bool wide = value.type.isWide();
  if (value.type.isBool()) return {value.is(0) ? "false" : "true"};
  if (!value.type.isFloat()) return integerLiteral(value.bits, wide ? spelling_.longSuffix : "");
  if (wide && std::isfinite(ir::asDouble(value.bits))) return realLiteral(ir::asDouble(value.bits), "");
  if (!wide && std::isfinite(ir::asFloat(value.bits))) return realLiteral(ir::asFloat(value.bits), "f");
  return {fmt::format("java_bitcast_{}({:#x})", wide ? "i64" : "i32", static_cast<uint64_t>(value.bits))};
}

Expression Dialect::expression(const ir::Op& op, std::span<const Expression> operands, Printer& printer) const {
  const Type from = op.operands.empty() ? ir::kI32 : op.operands[0]->type;
  const Type to = op.results.empty() ? from : op.result()->type;
  switch (op.code) {
    case Add:
    case Sub:
    case Mul:
    case Neg: return arithmetic(spelling_, op, operands, to.isInteger() && !op.is(&attr::Arithmetic::neverOverflows));
    case Div:
    case Rem:
      if (to.isFloat() && op.code == Rem) return callMath(spelling_, "fmod", to, operands);
      return to.isFloat() || op.is(&attr::Arithmetic::hasPositiveDivisor)
                 ? infix(operands[0], symbolOf(op.code, to), operands[1])
                 : callHelper(op, operands);
    case Abs: return to.isFloat() ? callMath(spelling_, "fabs", to, operands) : callHelper(op, operands);
    case Not: return prefix(to.isBool() ? "!" : "~", operands[0]);
    case Shl:
    case Shr:
    case UShr: return shift(spelling_, op, operands);
    case ULt: return unsignedComparison(op, operands[0], "<", operands[1]);
    case Select: return conditional(operands[0], operands[1], operands[2]);
    case Convert:
      if (!from.isFloat() || to.isFloat()) return cast(typeName(to), operands[0]);
      return call(fmt::format("java_{}_to_{}", toString(from), toString(to)), operands);
    case ToByte: return cast("signed char", operands[0]);
    case ToShort: return cast("short", operands[0]);
    case Load: return subscript(printer.name(op.memory), operands[0]);
    case Call: {
      std::vector<Expression> arguments(operands.begin(), operands.end());
      if (op.memory != nullptr) arguments.insert(arguments.begin(), {printer.name(op.memory)});
      return call(printer.callee(op), arguments);
    }
    default: break;
  }
  const ir::Signature signature = info(op.code).signature;
  if (signature == ir::Signature::Bitwise || signature == ir::Signature::Compare) {
    return infix(operands[0], symbolOf(op.code, from), operands[1]);
  }
  return ir::isMathFunction(op.code) && !hasExactCases(op.code)
             ? callMath(spelling_, info(op.code).mnemonic, to, operands)
             : callHelper(op, operands);
}

Expression Dialect::unsignedComparison(const ir::Op& op, const Expression& left, std::string_view symbol,
                                       const Expression& right) const {
  return infix(asUnsigned(spelling_, left, op.operands[0]->type), symbol, right);
}

std::vector<Helper> Dialect::portableHelpers(std::string_view qualifiers, const Spelling& spelling) {
  std::vector<Helper> helpers;
  const auto add = [&](std::string_view result, const std::string& name, std::string_view parameters,
                       std::string_view value) {
    helpers.push_back(
        {name, fmt::format("{} {} {}({}) {{\n  return {};\n}}\n", qualifiers, result, name, parameters, value)});
  };
  for (const Type type : {ir::kI32, ir::kI64}) {
    const std::string_view t = spelling.signedName(type);
    const std::string two = fmt::format("{0} a, {0} b", t);
    const std::string negated = fmt::format("({})-({})a", t, spelling.unsignedName(type));
    add(t, "java_div_" + toString(type), two, fmt::format("b == 0 || b == -1 ? {} : a / b", negated));
    add(t, "java_rem_" + toString(type), two, "b == 0 || b == -1 ? 0 : a % b");
    add(t, "java_min_" + toString(type), two, "a < b ? a : b");
    add(t, "java_max_" + toString(type), two, "a > b ? a : b");
    add(t, "java_abs_" + toString(type), fmt::format("{} a", t), fmt::format("a < 0 ? {} : a", negated));
  }
  for (const Type type : {ir::kF32, ir::kF64}) {
    const std::string_view t = type.isWide() ? "double" : "float";
    const std::string_view f = type.isWide() ? "" : "f";
    const std::string two = fmt::format("{0} a, {0} b", t);
    // Equal operands may be zeros of either sign, which adding or subtracting orders as Java does.
    add(t, "java_min_" + toString(type), two, "a == 0 && b == 0 ? -(-a - b) : a < b || a != a ? a : b");
    add(t, "java_max_" + toString(type), two, "a == 0 && b == 0 ? a + b : a > b || a != a ? a : b");
    const std::string one = fmt::format("{} a", t);
    add("int", fmt::format("java_{}_to_i32", toString(type)), one,
        fmt::format("a != a ? 0 : a >= 2147483648.0{0} ? 2147483647 : a <= -2147483648.0{0} ? -2147483647 - 1 : (int)a",
                    f));
    add(spelling.signedLong, fmt::format("java_{}_to_i64", toString(type)), one,
        fmt::format("a != a ? 0 : a >= 9223372036854775808.0{0} ? 9223372036854775807{1}\n"
                    "       : a <= -9223372036854775808.0{0} ? -9223372036854775807{1} - 1 : ({2})a",
                    f, spelling.longSuffix, spelling.signedLong));
  }
  addExactCases(helpers, qualifiers, spelling);
  return helpers;
}

}  // namespace tornado::codegen
