// Opcodes and their properties, from the table in ops.def.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tornado::ir {

enum class Opcode : uint8_t {
#define OP(name, mnemonic, signature, effect, attributes) name,
#include "ir/ops.def"
#undef OP
};

// The shape of an op's operands and results, which the verifier enforces. `Any` is not checked.
enum class Signature : uint8_t {
  Unary,
  Binary,
  Bitwise,
  Negation,
  Shift,
  BitCount,
  Dot,
  Compare,
  Select,
  Convert,
  Bitcast,
  Narrow,
  FromHalf,
  ToHalf,
  Math1,
  Math2,
  Math3,
  Load,
  Store,
  Clear,
  Length,
  Reduce,
  Scan,
  Atomic,
  AtomicCas,
  Check,
  ThreadIndex,
  Barrier,
  Shuffle,
  Tensor,
  Block,
  If,
  Loop,
  For,
  Parallel,
  Launch,
  Jump,
  Call,
  Return,
  Nothing,
  Any
};

enum class Effect : uint8_t { Pure, Read, Write, Fault, Sync, Control, Terminator };

struct OpInfo {
  std::string_view mnemonic;
  Signature signature;
  Effect effect;
};

inline constexpr OpInfo kOpInfo[] = {
#define OP(name, mnemonic, signature, effect, attributes) {mnemonic, Signature::signature, Effect::effect},
#include "ir/ops.def"
#undef OP
};

constexpr const OpInfo& info(Opcode code) { return kOpInfo[static_cast<int>(code)]; }
constexpr bool isMathFunction(Opcode code) { return code >= Opcode::Sqrt && code <= Opcode::Hypot; }
constexpr bool isInexactFunction(Opcode code) { return code >= Opcode::Sin && code <= Opcode::Hypot; }
constexpr bool isAtomic(Opcode code) { return code >= Opcode::AtomicAdd && code <= Opcode::AtomicCas; }

std::optional<Opcode> opcodeNamed(std::string_view mnemonic);

}  // namespace tornado::ir
