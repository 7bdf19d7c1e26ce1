#include "passes/rewriting/expand.h"

#include <algorithm>
#include <utility>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

void expandIn(ir::Module& module, ir::Region& region, const Expander& expand, ValueMap& replaced) {
  for (ir::Op* op : std::exchange(region.ops, {})) {
    for (ir::Value*& operand : op->operands) operand = lookUp(replaced, operand);
    for (ir::Region& nested : op->regions) expandIn(module, nested, expand, replaced);
    ir::Builder builder(module, region, op->location);
    const uint32_t firstNew = module.valueCount();
    const Expansion values = expand(builder, *op);
    if (!values) {
      region.ops.push_back(op);
      continue;
    }
    for (size_t i = 0; i < op->results.size(); i++) {
      ir::Value* value = values->at(i);
      if (value->id >= firstNew && !value->isConstant() && value->name.empty()) value->name = op->results[i]->name;
      replaced[op->results[i]] = value;
    }
  }
}

}  // namespace

void expandOps(ir::Module& module, ir::Function& function, const Expander& expand) {
  ValueMap replaced;
  expandIn(module, function.body, expand, replaced);
}

void expandOps(ir::Module& module, const Expander& expand) {
  for (ir::Function& kernel : module.kernels) expandOps(module, kernel, expand);
  // NOLINTNEXTLINE(modernize-loop-convert): routines are added meanwhile
  for (size_t i = 0; i < module.routines.size(); i++) expandOps(module, module.routines[i], expand);
}

int routineNamed(ir::Module& module, const std::string& name, const std::function<void(ir::Function&)>& define) {
  const auto found = std::ranges::find(module.routines, name, &ir::Function::name);
  if (found != module.routines.end()) return static_cast<int>(found - module.routines.begin());
  ir::Function routine{.name = name};
  define(routine);
  module.routines.push_back(std::move(routine));
  return static_cast<int>(module.routines.size()) - 1;
}

std::vector<ir::Value*> callRoutine(ir::Builder& builder, int routine, std::vector<ir::Value*> arguments,
                                    ir::Memory* memory) {
  ir::Op* call = builder.access(ir::Opcode::Call, memory, std::move(arguments));
  call->get<attr::Call>().routine = routine;
  for (const ir::Type type : builder.module.routines[routine].results) builder.module.addResult(*call, type);
  return call->results;
}

}  // namespace tornado::passes
