#include "passes/rewriting/clone.h"

namespace tornado::passes {

using ir::Op;
using ir::Opcode;
using ir::Value;

Op* copyHead(ir::Module& module, const Op& op) {
  Op* twin = module.newOp(op.code, op.operands, op.location);
  twin->attributes = op.attributes;
  twin->memory = op.memory;
  twin->target = op.target;
  return twin;
}

Op* Cloner::copy(const Op& op) {
  Op* twin = copyHead(module, op);
  for (Value*& operand : twin->operands) operand = lookUp(values, operand);
  if (const auto found = memories.find(op.memory); found != memories.end()) twin->memory = found->second;
  if (const auto found = targets.find(op.target); found != targets.end()) {
    twin->target = found->second;
    if (twin->target->code == Opcode::Block) twin->become(Opcode::Break);
  }
  if (!op.regions.empty()) {
    targets[&op] = twin;
    for (const Value* argument : op.body().arguments)
      values[argument] = module.addArgument(*twin, argument->type, argument->name);
  }
  for (size_t i = 0; i < op.regions.size(); i++) append(twin->regions[i], op.regions[i].ops);
  for (const Value* result : op.results) values[result] = module.addResult(*twin, result->type, result->name);
  return twin;
}

void Cloner::append(ir::Region& region, std::span<Op* const> ops) {
  for (const Op* op : ops) region.ops.push_back(copy(*op));
}

void Cloner::appendIteration(ir::Builder& builder, const Op& parallel, std::span<Op* const> ops) {
  Op* block = targets[&parallel] = builder.append(Opcode::Block);
  append(block->body(), ops);
}

ir::Function cloneKernel(ir::Module& module, const ir::Function& kernel) {
  Cloner cloner{module};
  ir::Function twin = kernel;
  for (Value*& parameter : twin.parameters) {
    const Value* original = parameter;
    parameter = cloner.values[original] = module.newValue(original->type, original->kind, nullptr, original->name);
  }
  ir::walk(kernel.body, [&](const Op& op) {
    const ir::Memory* memory = op.memory;
    if (memory != nullptr && !memory->isGlobal() && !cloner.memories.contains(memory))
      cloner.memories[memory] = module.newMemory(memory->name, memory->element, memory->space, memory->length);
  });
  twin.body.ops.clear();
  cloner.append(twin.body, kernel.body.ops);
  return twin;
}

Value* reload(ir::Builder& builder, Value* value, const ValueSet& inside, ValueMap& map) {
  if (map.contains(value) || !inside.contains(value)) return lookUp(map, value);
  Op* twin = copyHead(builder.module, *value->op);
  for (Value*& operand : twin->operands) operand = reload(builder, operand, inside, map);
  builder.region->ops.push_back(twin);
  return map[value] = builder.module.addResult(*twin, value->type);
}

}  // namespace tornado::passes
