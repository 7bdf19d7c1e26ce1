#include "simulator/ptx/syntax.h"

#include <bit>

namespace tornado::sim {

std::optional<Type> typeNamed(std::string_view name) {
  using enum Type::Kind;
  if (name == "pred") return kPred;
  if (name == "bf16") return Type{kBfloat, 2};
  if (name == "bf16x2") return Type{kBfloat, 4, true};
  if (name == "f16x2") return Type{kFloat, 4, true};
  if (name.size() < 2 || name.size() > 3) return std::nullopt;
  const size_t kind = std::string_view("busf").find(name[0]);
  const std::string_view bits = name.substr(1);
  const uint8_t bytes = bits == "32" ? 4 : bits == "64" ? 8 : bits == "16" ? 2 : bits == "8" && name[0] != 'f' ? 1 : 0;
  if (kind == std::string_view::npos || bytes == 0) return std::nullopt;
  return Type{static_cast<Type::Kind>(kind), bytes};
}

uint64_t bitsOf(Literal literal, Type type) {
  if (type == kPred) return literal.bits != 0 ? UINT32_MAX : 0;
  if (type == kF32 && literal.kind == Literal::Kind::kDouble) {
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(literal.bits)));
  }
  if (type == kF64 && literal.kind == Literal::Kind::kFloat) {
    return std::bit_cast<uint64_t>(static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(literal.bits))));
  }
  if (type.isFloat() && literal.kind == Literal::Kind::kInteger && literal.bits != 0) {
    invalidPtx("an integer is given for a floating-point operand");
  }
  return literal.bits;
}

namespace {

Operand parseScalar(Lexer& lexer) {
  Operand operand;
  if (lexer.atNumber()) {
    operand.kind = Operand::Kind::kLiteral;
    operand.literal = lexer.literal();
    return operand;
  }
  operand.negated = lexer.accept("!");
  operand.name = lexer.word();
  if (lexer.accept("+") || lexer.peek() == "-") operand.offset = lexer.integer();
  return operand;
}

}  // namespace

Operand parseOperand(Lexer& lexer) {
  if (lexer.accept("[")) {
    Operand address = parseScalar(lexer);
    if (address.kind == Operand::Kind::kLiteral) address.offset = static_cast<int64_t>(address.literal.bits);
    address.kind = Operand::Kind::kAddress;
    lexer.expect("]");
    return address;
  }
  Operand list{.kind = Operand::Kind::kList};
  if (lexer.peek() == "{" || lexer.peek() == "(") {
    const std::string_view close = lexer.next() == "{" ? "}" : ")";
    while (!lexer.accept(close)) {
      if (!list.items.empty()) lexer.expect(",");
      list.items.push_back(parseScalar(lexer));
    }
    return list;
  }
  Operand first = parseScalar(lexer);
  if (!lexer.accept("|")) return first;
  list.items = {first, parseScalar(lexer)};
  return list;
}

}  // namespace tornado::sim
