#pragma once

#include <initializer_list>
#include <span>

#include "simulator/ptx/builder.h"

namespace tornado::sim {

// Appends the instruction's ops to the function. Its position is the module's last.
void decode(const Instruction& instruction, FunctionBuilder& builder);

// One instruction being turned into ops. Every modifier must be taken, or the instruction is refused: ignoring one
// could change the answer.
class Decoder {
 public:
  Decoder(const Instruction& instruction, FunctionBuilder& builder);

  FunctionBuilder& builder() const { return builder_; }
  std::string_view opcode() const { return opcode_; }
  bool hasFloatType() const;

  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  // The index of the one that is present, or -1.
  int takeAny(std::initializer_list<std::string_view> modifiers);
  int takeOne(std::initializer_list<std::string_view> modifiers);
  Type takeType();
  // Takes the modifiers that only order or cache accesses, which are already sequentially consistent here. Gives
  // what they mean to the sanitizer, as the traits of an accessDetail.
  uint32_t skipMemoryHints();

  uint32_t usedBytes() const { return instruction_.usedBytes; }
  size_t operandCount() const { return instruction_.operands.size(); }
  const Operand& operand(size_t index);
  Symbol symbol(std::string_view name);

  Slot in(const Operand& operand, Type type);
  Slot in(size_t index, Type type) { return in(operand(index), type); }
  // A register that is wider than the type is extended after the instruction's other ops.
  Slot out(const Operand& operand, Type type);
  Slot out(size_t index, Type type) { return out(operand(index), type); }
  Slot addressOf(std::string_view name, int64_t offset);
  // Emits an op whose in[0] and offset are the base and the offset of an operand in brackets.
  Op& emitAddress(Handler run, Space space, const Operand& address);
  Slot constant(uint64_t bits, Type type = kB32) { return builder_.scope().constant(bits, type.wide()); }
  Slot temporary(Type type);

  Op makeOp(Handler run, Slot out, std::initializer_list<Slot> in) const;
  Op& emit(Handler run, Slot out = {}, std::initializer_list<Slot> in = {});
  // Emits into a new temporary.
  Slot compute(Handler run, Type type, std::initializer_list<Slot> in);
  void copy(Slot to, Slot from);

  // Refuses the instruction in code for an older GPU.
  void requireTarget(int architecture) const;

  void finish();
  [[noreturn]] static void unsupported();

 private:
  struct Extension {
    Slot to, from;
    bool isSigned;
  };

  void remove(size_t modifier);
  std::optional<Slot> specialRegister(std::string_view name);

  const Instruction& instruction_;
  FunctionBuilder& builder_;
  std::string_view opcode_;
  std::array<std::string_view, 12> modifiers_;
  size_t modifierCount_ = 0;
  size_t operandsUsed_ = 0;
  uint32_t nextScratch_ = kScratch;
  std::vector<Extension> extensions_;
};

struct Opcode {
  std::string_view name;
  void (*decode)(Decoder&);
};

// Tried first for an instruction with a floating-point type.
std::span<const Opcode> floatOpcodes();
std::span<const Opcode> integerOpcodes();
std::span<const Opcode> bitOpcodes();
std::span<const Opcode> compareOpcodes();
std::span<const Opcode> moveOpcodes();
std::span<const Opcode> convertOpcodes();
std::span<const Opcode> memoryOpcodes();
std::span<const Opcode> collectiveOpcodes();
std::span<const Opcode> matrixOpcodes();
std::span<const Opcode> asyncCopyOpcodes();
std::span<const Opcode> controlOpcodes();

}  // namespace tornado::sim
