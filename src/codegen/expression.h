// C expressions as text that knows its precedence, so that parentheses go only where they are needed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tornado::codegen {

// Loosest first.
enum class Precedence : uint8_t {
  Conditional,
  LogicalOr,
  LogicalAnd,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relational,
  Shift,
  Additive,
  Multiplicative,
  Unary,
  Primary
};

struct Expression {
  std::string text;
  Precedence precedence = Precedence::Primary;
  // If set, the text has the unsigned twin of this signed type, in which C's arithmetic wraps as Java's does.
  std::string_view signedType;
};

// The expression in its own signed type.
Expression asSigned(const Expression& operand);
// The text, in parentheses if it binds less tightly than `needed`.
std::string atLeast(Precedence needed, const Expression& operand);

Expression infix(const Expression& left, std::string_view symbol, const Expression& right);
Expression prefix(std::string_view symbol, const Expression& operand);
Expression cast(std::string_view type, const Expression& operand);
Expression conditional(const Expression& condition, const Expression& ifTrue, const Expression& ifFalse);
Expression call(std::string_view function, std::span<const Expression> arguments);
Expression call(std::string_view function, const std::vector<Expression>& arguments);
Expression subscript(std::string_view array, const Expression& index);

}  // namespace tornado::codegen
