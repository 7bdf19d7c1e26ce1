#include "passes/rewriting/rewrite.h"

#include "ir/evaluate.h"

namespace tornado::passes {

using ir::Op;
using ir::Opcode;
using ir::Value;

Value* lookUp(const ValueMap& map, Value* value) {
  const auto found = map.find(value);
  return found != map.end() ? found->second : value;
}

void substitute(std::span<Op* const> ops, const ValueMap& map) {
  if (map.empty()) return;
  for (Op* outer : ops) {
    walkFrom(*outer, [&](Op& op) {
      for (Value*& operand : op.operands) operand = lookUp(map, operand);
    });
  }
}

void redirect(Op& op, const ir::Memory* from, ir::Memory* to) {
  walkFrom(op, [&](Op& access) {
    if (access.memory == from) access.memory = to;
  });
}

ValueSet definedIn(std::span<Op* const> ops) {
  ValueSet values;
  for (Op* outer : ops) {
    walkFrom(*outer, [&](const Op& op) {
      values.insert(op.results.begin(), op.results.end());
      if (!op.regions.empty()) values.insert(op.body().arguments.begin(), op.body().arguments.end());
    });
  }
  return values;
}

std::vector<Value*> freeValues(std::span<Op* const> ops) {
  ValueSet known = definedIn(ops);
  std::vector<Value*> free;
  for (Op* outer : ops) {
    walkFrom(*outer, [&](const Op& op) {
      for (Value* operand : op.operands) {
        if (!operand->isConstant() && known.insert(operand).second) free.push_back(operand);
      }
    });
  }
  return free;
}

MemorySet writtenIn(const ir::Region& region) {
  MemorySet written;
  ir::walk(region, [&](const Op& op) {
    if (op.memory != nullptr && op.effect() == ir::Effect::Write) written.insert(op.memory);
  });
  return written;
}

bool containsOp(const Op& op, Opcode code) {
  return ir::contains(op, [&](const Op& nested) { return nested.code == code; });
}

std::vector<Op*> jumpsTo(Op& target, Opcode code) {
  std::vector<Op*> jumps;
  walkFrom(target, [&](Op& op) {
    if (op.code == code && op.target == &target) jumps.push_back(&op);
  });
  return jumps;
}

std::vector<Op*> escapesFrom(Op& op) {
  std::unordered_set<const Op*> inside;
  std::vector<Op*> escapes;
  walkFrom(op, [&](Op& nested) {
    if (!nested.regions.empty()) inside.insert(&nested);
    if (nested.isTerminator() && nested.code != Opcode::Unreachable && !inside.contains(nested.target))
      escapes.push_back(&nested);
  });
  return escapes;
}

Value* recompute(ir::Builder& builder, Value* value, const ValueSet& inside, ValueMap& map) {
  if (map.contains(value) || !inside.contains(value)) return lookUp(map, value);
  if (value->kind != Value::Kind::Result || !ir::canEvaluate(value->op->code)) return nullptr;
  std::vector<Value*> operands;
  for (Value* operand : value->op->operands) {
    if (operands.emplace_back(recompute(builder, operand, inside, map)) == nullptr) return nullptr;
  }
  const uint32_t firstNew = builder.module.valueCount();
  Value* copy = builder.apply(value->op->code, value->type, std::move(operands));
  if (copy->id >= firstNew && copy->producer(value->op->code) != nullptr)
    copy->op->get<attr::Arithmetic>().isFast = value->op->is(&attr::Arithmetic::isFast);
  return map[value] = copy;
}

LoopBody beginCountedLoop(ir::Builder& builder, Value* start, Value* end) {
  Op* loop = builder.append(Opcode::Loop, {start});
  LoopBody body{loop, builder.module.addArgument(*loop, ir::kI32, "k"), builder.inside(loop)};
  body.builder.inside(body.builder.guard(body.builder.apply(Opcode::Ge, {body.counter, end}))).breakTo(loop);
  return body;
}

void endCountedLoop(LoopBody& body, Value* step) {
  body.builder.continueTo(body.loop, {body.builder.add(body.counter, step)});
}

}  // namespace tornado::passes
