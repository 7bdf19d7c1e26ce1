// Collects the instructions of one kernel or routine, and knows where its values and memories are.
//
// Every op is spelled where it stands. One that can do a neighbour's work too, as `mad` does a `mul`'s, just reads that
// neighbour's operands, and removeUnused() drops the instruction that nothing needs any more.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "codegen/namer.h"
#include "codegen/ptx/code.h"
#include "ir/ir.h"

namespace tornado::codegen::ptx {

// "s32" or "f64": the type as arithmetic names it.
std::string_view typeName(ir::Type type);
// Of a memory's element, or a parameter: "s8", "u8" for a bool, and so on.
std::string_view storedName(ir::Type type);
inline ir::Type addressType(const ir::Memory& memory) {
  return memory.space == ir::Space::Shared ? ir::kI32 : ir::kI64;
}
inline Operand literal(int64_t value) { return std::to_string(value); }
// "#" for one operand, and "{#, #}" for more.
std::string listOf(char mark, size_t count);
// A routine's results are one parameter, with this much room for each.
inline constexpr int kResultBytes = 8;

[[noreturn]] void cannotSpell(const ir::Op& op);

class Assembler {
 public:
  using Kind = Instruction::Kind;

  // `namer` holds the names of file scope.
  Assembler(const ir::Function& function, bool isKernel, Namer namer);

  Code& code() { return code_; }
  const std::vector<std::string>& parameterDeclarations() const { return parameterDeclarations_; }
  const std::string& arrayDeclarations() const { return arrayDeclarations_; }

  Label newLabel();
  // Instructions go to this block from now on.
  void place(Label label, int heat);
  Block& block() { return code_.blocks[code_.order.back()]; }
  // Runs `spell`, and then forgets what once() made meanwhile, as later code may be reached another way.
  void scope(const std::function<void()>& spell);
  void locate(const ir::Location* location) { location_ = location != nullptr ? location : location_; }
  void jump(Label next) { branch({}, kNone, next); }
  void branch(Condition condition, Label taken, Label next);

  void emit(Kind kind, std::string pattern, std::vector<Register> outputs = {}, std::vector<Operand> inputs = {});
  // "mnemonic output, inputs..."
  void computeInto(Register output, std::string_view mnemonic, std::vector<Operand> inputs);
  Register compute(ir::Type type, std::string_view mnemonic, std::vector<Operand> inputs);
  // What `make` gave for this key, if that was on every path to here.
  using Key = std::tuple<const ir::Memory*, const ir::Value*, bool>;
  Register once(const Key& key, const std::function<Register()>& make);

  Register define(const ir::Value* value);
  std::vector<Register> define(const std::vector<ir::Value*>& values);
  void alias(const ir::Value* value, Register reg);
  void defineAsLaunchNumber(const ir::Value* value) { values_[value].parameter = &launchNumber_; }
  Operand operand(const ir::Value* value);
  Register inRegister(const ir::Value* value);
  Condition condition(const ir::Value* value);
  // Memory and parameters hold a bool as 0 or 1. These two pass other types on as they are.
  Operand toStored(const ir::Value* value);
  Register fromStored(ir::Type type, Register stored);

  int uses(const ir::Value* value) { return values_[value].uses; }
  // The op that computes the value, if it has this opcode and doing its work here as well saves an instruction.
  const ir::Op* absorbable(const ir::Value* value, ir::Opcode code);

  Register base(const ir::Memory* memory);
  // The name of an array that the function declares; empty for a buffer.
  std::string symbol(const ir::Memory* memory);
  // Whether nothing changes the memory while the kernel runs.
  bool isReadOnly(const ir::Memory* memory) const { return readOnly_.contains(memory); }

 private:
  struct Parameter {
    std::string symbol;  // empty if it is spilled
    ir::Type type;
    std::string_view name;
    size_t word = 0;  // in the table of those that are spilled
    bool isAddress = false;
    Register loaded = kNone;
  };
  struct ValueInfo {
    Register reg = kNone;
    int uses = 0;
    int sums = 0;  // how many of the uses are by `add`
    int heat = 0;
    Parameter* parameter = nullptr;
  };

  void declareKernelParameters(const ir::Function& kernel);
  void declareRoutineParameters(const ir::Function& routine);
  void declare(Parameter& parameter, std::string_view attributes);
  Register load(Parameter& parameter);
  Register atEntry(const std::function<Register()>& make);

  Code code_;
  Namer namer_;
  bool isKernel_;
  std::vector<std::string> parameterDeclarations_;
  std::string arrayDeclarations_;
  std::vector<Parameter> parameters_;  // the buffers, then the scalars
  Parameter table_, faultRecord_, launchNumber_;
  std::unordered_map<const ir::Value*, ValueInfo> values_;
  std::unordered_map<const ir::Memory*, Parameter*> buffers_;
  std::unordered_map<const ir::Memory*, std::pair<std::string, Register>> arrays_;
  std::unordered_set<const ir::Memory*> readOnly_;
  std::map<Key, Register> made_;
  std::vector<Key> madeInOrder_;
  const ir::Location* location_ = nullptr;
};

// A value with the same lowest 1 or 2 bytes, before any op that only extends those.
const ir::Value* lowBits(const ir::Value* value, int bytes);
// The float as a half, in the low bits of a register.
Register halfOf(Assembler& a, const ir::Value* value);

// Each spells the op and returns true, if the op is of its kind.
bool spellArithmetic(Assembler& a, const ir::Op& op);
bool spellAccess(Assembler& a, const ir::Op& op);
bool spellCooperation(Assembler& a, const ir::Op& op);
// With all that is in it. `routines` are the symbols of Module::routines.
void spellBody(Assembler& a, const ir::Function& function, const std::vector<std::string>& routines);

}  // namespace tornado::codegen::ptx
