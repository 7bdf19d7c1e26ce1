#include "codegen/ptx/assembler.h"

#include <algorithm>
#include <array>

#include "codegen/parameters.h"
#include "ir/fault_flag.h"
#include "support/error.h"

namespace tornado::codegen::ptx {

using ir::Opcode;

std::string_view storedName(ir::Type type) {
  static constexpr std::array kNames = {"u8", "s8", "s16", "u16", "s32", "s64", "f32", "f64"};
  return kNames[static_cast<size_t>(type.scalar)];
}

std::string_view typeName(ir::Type type) { return type.isBool() ? "pred" : storedName(type); }

std::string listOf(char mark, size_t count) {
  std::string list(1, mark);
  for (size_t i = 1; i < count; i++) list.append(", ") += mark;
  return count == 1 ? list : '{' + list + '}';
}

void cannotSpell(const ir::Op& op) {
  fail(ErrorKind::Internal, "this {} should have been legalised for PTX{}", info(op.code).mnemonic,
       ir::callChain(op.location));
}

Assembler::Assembler(const ir::Function& function, bool isKernel, Namer namer)
    : namer_(std::move(namer)), isKernel_(isKernel) {
  ir::walk(function.body, [&](const ir::Op& op) {
    for (const ir::Value* operand : op.operands) {
      if (operand->isConstant()) continue;
      ValueInfo& used = values_[operand];
      used.uses++;
      used.sums += op.code == Opcode::Add ? 1 : 0;
    }
  });
  parameters_.reserve(function.buffers.size() + function.parameters.size());
  for (const ir::Memory* buffer : function.buffers) {
    buffers_[buffer] =
        &parameters_.emplace_back(Parameter{.type = addressType(*buffer), .name = buffer->name, .isAddress = true});
  }
  for (const ir::Value* scalar : function.parameters)
    values_[scalar].parameter = &parameters_.emplace_back(Parameter{.type = scalar->type, .name = scalar->name});
  place(newLabel(), 0);
  isKernel ? declareKernelParameters(function) : declareRoutineParameters(function);
}

void Assembler::declare(Parameter& parameter, std::string_view attributes) {
  parameter.symbol = '$' + namer_.fresh(parameter.name);
  parameterDeclarations_.push_back(fmt::format(".param .{} {}", attributes, parameter.symbol));
}

void Assembler::declareKernelParameters(const ir::Function& kernel) {
  // A pointer that is declared to be into global memory needs no `cvta`.
  const auto pointer = [](int alignment) { return fmt::format("u64 .ptr .global .align {}", alignment); };
  const ParameterLayout layout(kernel, kMostCudaParameters);
  for (const size_t index : layout.passed) {
    Parameter& parameter = parameters_[index];
    declare(parameter, parameter.isAddress ? pointer(kernel.buffers[index]->element.bytes())
                                           : std::string(storedName(parameter.type)));
  }
  for (size_t word = 0; word < layout.spilled.size(); word++) parameters_[layout.spilled[word]].word = word;
  if (layout.spills()) declare(table_ = {.type = ir::kI64, .name = "spilled"}, pointer(kWordBytes));
  if (ir::canFault(kernel)) {
    declare(faultRecord_ = {.type = ir::kI64, .name = "faults"}, pointer(kWordBytes));
    declare(launchNumber_ = {.type = ir::kI32, .name = "launch"}, "u32");
  }
  const std::vector<bool> isWritten = writtenBuffers(kernel);
  for (size_t i = 0; i < kernel.buffers.size(); i++) {
    if (!isWritten[i]) readOnly_.insert(kernel.buffers[i]);
  }
}

void Assembler::declareRoutineParameters(const ir::Function& routine) {
  for (Parameter& parameter : parameters_) declare(parameter, parameter.type.isWide() ? "b64" : "b32");
  if (ir::canFault(routine)) fail(ErrorKind::Internal, "routine {} uses what only a kernel is passed", routine.name);
}

Register Assembler::atEntry(const std::function<Register()>& make) {
  const ir::Location* location = std::exchange(location_, nullptr);
  code_.order.push_back(code_.order.front());
  const Register made = make();
  code_.order.pop_back();
  location_ = location;
  return made;
}

// What is spilled, or needed only in rare code, is read where it is used, and costs nothing until then.
Register Assembler::load(Parameter& parameter) {
  const auto read = [&] {
    const ir::Type type = parameter.type;
    const Register value = code_.newRegister(type.isBool() ? ir::kI32 : type, parameter.name);
    const std::string_view stored = isKernel_ || !type.isBool() ? storedName(type) : "b32";
    if (!parameter.symbol.empty()) {
      emit(Kind::Pure, fmt::format("ld.param.{} =, [{}]", stored, parameter.symbol), {value});
      return fromStored(type, value);
    }
    emit(Kind::Pure, fmt::format("ld.global.nc.{} =, [#+{}]", stored, parameter.word * kWordBytes), {value},
         {load(table_)});
    return parameter.isAddress ? compute(type, "cvta.to.global.u64", {value}) : fromStored(type, value);
  };
  if (parameter.loaded != kNone) return parameter.loaded;
  if (isKernel_ && (parameter.symbol.empty() || block().heat < 0)) return read();
  return parameter.loaded = atEntry(read);
}

Label Assembler::newLabel() {
  code_.blocks.emplace_back();
  return static_cast<Label>(code_.blocks.size() - 1);
}

void Assembler::place(Label label, int heat) {
  code_.order.push_back(label);
  block().heat = heat;
}

void Assembler::scope(const std::function<void()>& spell) {
  const size_t known = madeInOrder_.size();
  spell();
  for (; madeInOrder_.size() > known; madeInOrder_.pop_back()) made_.erase(madeInOrder_.back());
}

Register Assembler::once(const Key& key, const std::function<Register()>& make) {
  if (const auto found = made_.find(key); found != made_.end()) return found->second;
  const Register made = make();
  madeInOrder_.push_back(key);
  return made_[key] = made;
}

void Assembler::branch(Condition condition, Label taken, Label next) {
  Block& ending = block();
  ending.condition = condition;
  ending.taken = taken;
  ending.next = next;
  ending.location = location_;
}

void Assembler::emit(Kind kind, std::string pattern, std::vector<Register> outputs, std::vector<Operand> inputs) {
  block().instructions.push_back({kind, std::move(pattern), std::move(outputs), std::move(inputs), location_});
}

void Assembler::computeInto(Register output, std::string_view mnemonic, std::vector<Operand> inputs) {
  std::string pattern = std::string(mnemonic) + " =";
  for (size_t i = 0; i < inputs.size(); i++) pattern += ", #";
  emit(Kind::Pure, std::move(pattern), {output}, std::move(inputs));
}

Register Assembler::compute(ir::Type type, std::string_view mnemonic, std::vector<Operand> inputs) {
  const Register output = code_.newRegister(type);
  computeInto(output, mnemonic, std::move(inputs));
  return output;
}

void Assembler::alias(const ir::Value* value, Register reg) {
  ValueInfo& defined = values_[value];
  defined.reg = reg;
  defined.heat = block().heat;
  if (code_.registers[reg].name.empty()) code_.registers[reg].name = value->name;
}

Register Assembler::define(const ir::Value* value) {
  const Register reg = code_.newRegister(value->type);
  alias(value, reg);
  return reg;
}

std::vector<Register> Assembler::define(const std::vector<ir::Value*>& values) {
  std::vector<Register> registers(values.size());
  std::ranges::transform(values, registers.begin(), [&](const ir::Value* value) { return define(value); });
  return registers;
}

Operand Assembler::operand(const ir::Value* value) {
  if (!value->isConstant()) {
    const ValueInfo& known = values_.at(value);
    return known.parameter != nullptr ? load(*known.parameter) : known.reg;
  }
  if (value->type == ir::kF32) return fmt::format("0f{:08X}", static_cast<uint32_t>(value->bits));
  if (value->type == ir::kF64) return fmt::format("0d{:016X}", static_cast<uint64_t>(value->bits));
  return literal(value->bits);
}

Register Assembler::inRegister(const ir::Value* value) {
  if (!value->isConstant()) return operand(value).reg;
  return once({nullptr, value, false},
              [&] { return compute(value->type, fmt::format("mov.{}", typeName(value->type)), {operand(value)}); });
}

Condition Assembler::condition(const ir::Value* value) {
  const ir::Op* negation = value->producer(Opcode::Not);
  return negation != nullptr ? !condition(negation->operands[0]) : Condition{inRegister(value)};
}

Operand Assembler::toStored(const ir::Value* value) {
  if (!value->type.isBool() || value->isConstant()) return operand(value);
  return compute(ir::kI32, "selp.b32", {literal(1), literal(0), inRegister(value)});
}

Register Assembler::fromStored(ir::Type type, Register stored) {
  return type.isBool() ? compute(type, "setp.ne.s32", {stored, literal(0)}) : stored;
}

// Not into a loop, where its operands would take more registers than its result.
const ir::Op* Assembler::absorbable(const ir::Value* value, Opcode code) {
  const ir::Op* producer = value->producer(code);
  if (producer == nullptr) return nullptr;
  const ValueInfo& known = values_.at(value);
  const bool isOnlyAdded = (code == Opcode::Mul || code == Opcode::Shl) && known.uses == known.sums;
  return (known.uses == 1 || isOnlyAdded) && known.heat >= block().heat ? producer : nullptr;
}

std::string Assembler::symbol(const ir::Memory* memory) {
  if (memory->isGlobal() || buffers_.contains(memory)) return {};
  const auto [entry, isNew] = arrays_.try_emplace(memory, std::string(), kNone);
  std::string& symbol = entry->second.first;
  if (!isNew) return symbol;
  const bool isShared = memory->space == ir::Space::Shared;
  if (isShared && !isKernel_) fail(ErrorKind::Internal, "a routine uses {} without being passed it", memory->name);
  symbol = '$' + namer_.fresh(memory->name.empty() ? "array" : memory->name);
  arrayDeclarations_ += fmt::format("  .{} .align 16 .b8 {}[{}];\n", isShared ? "shared" : "local", symbol,
                                    int64_t{std::max(memory->length, 1)} * memory->element.bytes());
  return symbol;
}

Register Assembler::base(const ir::Memory* memory) {
  if (const auto found = buffers_.find(memory); found != buffers_.end()) return load(*found->second);
  if (ir::isFaultRecord(memory) && !faultRecord_.symbol.empty()) return load(faultRecord_);
  if (memory->isGlobal()) fail(ErrorKind::Internal, "buffer {} is used but not passed", memory->name);
  const std::string name = symbol(memory);
  Register& base = arrays_.at(memory).second;
  if (base != kNone) return base;
  const ir::Type type = addressType(*memory);
  base = atEntry([&] { return compute(type, type.isWide() ? "mov.u64" : "mov.u32", {name}); });
  code_.registers[base].name = memory->name;
  return base;
}

}  // namespace tornado::codegen::ptx
