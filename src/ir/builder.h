// Appends ops to a region. Pure ops are folded as they are made, so a result may be a constant or an older value.
#pragma once

#include <string>
#include <vector>

#include "ir/ir.h"

namespace tornado::ir {

class Builder {
 public:
  Builder(Module& module, Region& region, const Location* location = nullptr)
      : module(module), region(&region), location(location) {}

  // A builder for one of `op`'s regions.
  Builder inside(Op* op, int index = 0) const { return {module, op->regions[index], location}; }

  Value* i32(int32_t value) { return module.constant(kI32, value); }
  Value* i64(int64_t value) { return module.constant(kI64, value); }
  Value* boolean(bool value) { return module.constant(kBool, value ? 1 : 0); }
  Value* zero(Type type) { return module.constant(type, 0); }

  // A pure op whose result type follows from its operands.
  Value* apply(Opcode code, std::vector<Value*> operands);
  Value* apply(Opcode code, Type result, std::vector<Value*> operands);
  Value* add(Value* a, Value* b) { return apply(Opcode::Add, {a, b}); }
  Value* sub(Value* a, Value* b) { return apply(Opcode::Sub, {a, b}); }
  Value* mul(Value* a, Value* b) { return apply(Opcode::Mul, {a, b}); }
  Value* negate(Value* condition) { return apply(Opcode::Not, {condition}); }
  Value* select(Value* condition, Value* a, Value* b) { return apply(Opcode::Select, {condition, a, b}); }
  Value* convert(Value* value, Type type) { return apply(Opcode::Convert, type, {value}); }
  Value* threadIndex(Opcode code, int dimension);
  Value* globalId(int dimension);

  Value* load(Memory* memory, Value* index);
  void store(Memory* memory, Value* index, Value* value);
  // Any other op on memory. It gets a result if it is atomic.
  Op* access(Opcode code, Memory* memory, std::vector<Value*> operands);
  void check(Value* condition, FaultSite site, Value* first = nullptr, Value* second = nullptr);

  // Appends an op as it is, with empty regions and no results.
  Op* append(Opcode code, std::vector<Value*> operands = {});
  void breakTo(Op* target, std::vector<Value*> values = {});
  void continueTo(Op* target, std::vector<Value*> values = {});
  // An `if` whose else region does nothing. The caller fills and terminates the other.
  Op* guard(Value* condition);

  Module& module;
  Region* region;
  const Location* location;
};

}  // namespace tornado::ir
