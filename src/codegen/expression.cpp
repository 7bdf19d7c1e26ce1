#include "codegen/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/error.h"

namespace tornado::codegen {
namespace {

using enum Precedence;

Precedence precedenceOf(std::string_view symbol) {
  static constexpr auto kOperators = std::to_array<std::pair<std::string_view, Precedence>>({{"||", LogicalOr},
                                                                                             {"&&", LogicalAnd},
                                                                                             {"|", BitOr},
                                                                                             {"^", BitXor},
                                                                                             {"&", BitAnd},
                                                                                             {"==", Equality},
                                                                                             {"!=", Equality},
                                                                                             {"<", Relational},
                                                                                             {"<=", Relational},
                                                                                             {">", Relational},
                                                                                             {">=", Relational},
                                                                                             {"<<", Shift},
                                                                                             {">>", Shift},
                                                                                             {"+", Additive},
                                                                                             {"-", Additive},
                                                                                             {"*", Multiplicative},
                                                                                             {"/", Multiplicative},
                                                                                             {"%", Multiplicative}});
  for (const auto& [spelling, precedence] : kOperators) {
    if (spelling == symbol) return precedence;
  }
  fail(ErrorKind::Internal, "{} is not a C operator", symbol);
}

Precedence tighter(Precedence precedence) { return static_cast<Precedence>(static_cast<int>(precedence) + 1); }

// Few readers know where C ranks these operators, so they get more parentheses than the grammar needs.
Precedence neededUnder(Precedence outer) {
  if (outer == LogicalOr || outer == LogicalAnd) return Equality;
  if (outer == Equality || outer == Relational) return Additive;
  return outer < Additive ? Unary : tighter(outer);
}

}  // namespace

Expression asSigned(const Expression& operand) {
  return operand.signedType.empty() ? operand : cast(operand.signedType, operand);
}

std::string atLeast(Precedence needed, const Expression& operand) {
  return operand.precedence < needed ? "(" + operand.text + ")" : operand.text;
}

Expression infix(const Expression& left, std::string_view symbol, const Expression& right) {
  const Precedence own = precedenceOf(symbol);
  const bool chains = left.precedence == own && own != Equality && own != Relational;
  return {fmt::format("{} {} {}", chains ? left.text : atLeast(neededUnder(own), left), symbol,
                      atLeast(neededUnder(own), right)),
          own};
}

Expression prefix(std::string_view symbol, const Expression& operand) {
  const bool wouldMerge = operand.text.starts_with(symbol);
  return {fmt::format("{}{}", symbol, atLeast(wouldMerge ? Primary : Unary, operand)), Unary};
}

Expression cast(std::string_view type, const Expression& operand) {
  return {fmt::format("({}){}", type, atLeast(Unary, operand)), Unary};
}

Expression conditional(const Expression& condition, const Expression& ifTrue, const Expression& ifFalse) {
  return {fmt::format("{} ? {} : {}", atLeast(LogicalOr, condition), atLeast(LogicalOr, ifTrue), ifFalse.text),
          Conditional};
}

Expression call(std::string_view function, std::span<const Expression> arguments) {
  std::string text = fmt::format("{}(", function);
  for (const Expression& argument : arguments) text += (&argument == arguments.data() ? "" : ", ") + argument.text;
  return {text + ")"};
}

Expression call(std::string_view function, const std::vector<Expression>& arguments) {
  return call(function, std::span(arguments));
}

Expression subscript(std::string_view array, const Expression& index) {
  return {fmt::format("{}[{}]", array, index.text)};
}

}  // namespace tornado::codegen
