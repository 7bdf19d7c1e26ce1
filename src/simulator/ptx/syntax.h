// One PTX instruction as it is written.
#pragma once

#include <optional>
#include <vector>

#include "simulator/ptx/lexer.h"

namespace tornado::sim {

struct Type {
  enum class Kind : uint8_t { kBits, kUnsigned, kSigned, kFloat, kBfloat, kPredicate };
  Kind kind = Kind::kBits;
  uint8_t bytes = 4;
  bool paired = false;  // two 16-bit values in one word

  bool isSigned() const { return kind == Kind::kSigned; }
  bool isFloat() const { return kind == Kind::kFloat || kind == Kind::kBfloat; }
  bool isInteger() const { return kind <= Kind::kSigned; }
  bool wide() const { return bytes == 8; }
  bool operator==(const Type&) const = default;
};

constexpr Type kB16{Type::Kind::kBits, 2};
constexpr Type kB32{Type::Kind::kBits, 4};
constexpr Type kB64{Type::Kind::kBits, 8};
constexpr Type kS32{Type::Kind::kSigned, 4};
constexpr Type kF16{Type::Kind::kFloat, 2};
constexpr Type kF32{Type::Kind::kFloat, 4};
constexpr Type kF64{Type::Kind::kFloat, 8};
constexpr Type kPred{Type::Kind::kPredicate, 4};

// From a name without its dot, such as "u32".
std::optional<Type> typeNamed(std::string_view name);

// The literal as a value of the type.
uint64_t bitsOf(Literal literal, Type type);

struct Operand {
  enum class Kind : uint8_t {
    kName,     // name, !name or name+offset
    kLiteral,  //
    kAddress,  // [name+offset], where either may be absent
    kList,     // {a, b}, (a, b) or a|b
  };
  Kind kind = Kind::kName;
  bool negated = false;
  std::string_view name;
  int64_t offset = 0;
  Literal literal;
  std::vector<Operand> items;
};

struct Instruction {
  std::string_view spelling;  // such as "ld.global.f32"
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  uint32_t usedBytes = ~0U;  // a mask, for a load that the compiler has widened over what nothing reads
};

Operand parseOperand(Lexer& lexer);

}  // namespace tornado::sim
