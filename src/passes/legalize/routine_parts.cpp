#include "passes/legalize/routine_parts.h"

#include <algorithm>
#include <utility>

namespace tornado::passes {

using namespace ir;

Value* addParameter(Module& module, Function& routine, Type type, std::string name) {
  return routine.parameters.emplace_back(module.newValue(type, Value::Kind::Parameter, nullptr, std::move(name)));
}

Memory* memoryNamed(Module& module, std::string_view name, Type element, Space space, int32_t length) {
  const auto found = std::ranges::find_if(module.memories, [&](const Memory& memory) {
    return memory.name == name && memory.element == element && memory.space == space && memory.length == length;
  });
  return found != module.memories.end() ? &*found : module.newMemory(std::string(name), element, space, length);
}

Value* onWords(Builder& builder, Opcode code, Memory* memory, Type word, std::vector<Value*> operands) {
  Op* op = builder.append(code, std::move(operands));
  op->memory = memory;
  op->get<attr::Atomic>().isOnWords = true;
  return builder.module.addResult(*op, word);
}

Builder rarely(Builder& builder, Value* condition) {
  Op* branch = builder.guard(condition);
  branch->get<attr::If>().isRare = true;
  return builder.inside(branch);
}

void returnIf(Builder& builder, Value* condition, std::vector<Value*> results) {
  builder.inside(builder.guard(condition)).append(Opcode::Return, std::move(results));
}

}  // namespace tornado::passes
