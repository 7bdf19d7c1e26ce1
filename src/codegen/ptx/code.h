// One function as PTX instructions in basic blocks, whose registers and labels have no names yet.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/ir.h"

namespace tornado::codegen::ptx {

// Indices into Code::registers and Code::blocks.
using Register = int32_t;
using Label = int32_t;
inline constexpr int32_t kNone = -1;

// A register, or else a literal or a symbol.
struct Operand {
  Operand(Register reg = kNone) : reg(reg) {}
  Operand(std::string text) : text(std::move(text)) {}

  Register reg = kNone;
  std::string text;
};

struct Condition {
  Register reg = kNone;
  bool isNegated = false;

  Condition operator!() const { return {reg, !isNegated}; }
};

struct Instruction {
  enum class Kind : uint8_t {
    Pure,    // it may go if its outputs are unused
    Effect,  // it stays, but may be repeated on another path, or get a guard
    Pinned,  // threads meet here, or it is a call: it stays as it is
    Moves,   // each output gets its input, all at once; it has no pattern
  };

  Kind kind = Kind::Pure;
  std::string pattern;  // the text, with '=' for each output in turn and '#' for each input
  std::vector<Register> outputs;
  std::vector<Operand> inputs;
  const ir::Location* location = nullptr;
  Condition guard;
};

struct Block {
  std::vector<Instruction> instructions;
  // It goes on at `taken` if there is a condition and that holds, and otherwise at `next`. With neither it returns.
  Condition condition;
  Label taken = kNone;
  Label next = kNone;
  const ir::Location* location = nullptr;  // of the branch
  // How often it runs: the number of loops around it, or -1 if it is rare.
  int heat = 0;
  bool isLatch = false;      // the one way back to a loop's head, which ends in a test that leaves the loop
  bool staysRolled = false;  // the head of a loop that the driver should not unroll
};

struct Code {
  struct Variable {
    ir::Type type;
    std::string_view name;  // a hint: any text
  };

  Register newRegister(ir::Type type, std::string_view name = {}) {
    registers.push_back({type, name});
    return static_cast<Register>(registers.size() - 1);
  }

  std::vector<Variable> registers;
  std::vector<Block> blocks;
  std::vector<Label> order;  // the entry first; every jump goes forward, except to the head of a loop
};

// The steps from selected instructions to text, in their order.

// Drops the blocks that nothing leads to.
void removeUnreachable(Code& code);
// Drops the instructions and moves whose outputs nothing needs.
void removeUnused(Code& code);
// Gives both sides of a move one register wherever their lives do not overlap, and spells the moves that are left.
void coalesce(Code& code);
// Saves jumps, and puts the rare blocks last.
void layOut(Code& code);
// The registers' declarations and the instructions. Unless `files` is null they have line information, which numbers
// the files by their place in it, from 1.
std::string print(const Code& code, std::vector<std::string>* files);

// The type of a register that holds such a value: "pred", "b32" or "b64".
constexpr std::string_view bitsName(ir::Type type) { return type.isBool() ? "pred" : type.isWide() ? "b64" : "b32"; }

}  // namespace tornado::codegen::ptx
