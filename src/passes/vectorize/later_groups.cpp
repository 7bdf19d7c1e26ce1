#include "passes/vectorize/later_groups.h"

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

// A short row is done sooner than memory answers.
constexpr int kGroupsAhead = 4;

// What the value would be in a later group, as far as it is computed from the group's id.
Value* inLaterGroup(Builder& b, Value* value, ValueMap& made) {
  if (value->kind != Value::Kind::Result) return value;
  if (const auto found = made.find(value); found != made.end()) return found->second;
  const Op& op = *value->op;
  if (op.code == Opcode::GroupId && op.get<attr::Axis>().axis == 0)
    return made[value] = b.add(value, b.i32(kGroupsAhead));
  if (!canEvaluate(op.code)) return value;
  std::vector<Value*> operands = op.operands;
  for (Value*& operand : operands) operand = inLaterGroup(b, operand, made);
  return made[value] = operands == op.operands ? value : b.apply(op.code, value->type, std::move(operands));
}

bool visit(Module& module, Region& region, const Divergence& divergence, bool isInSharedLoop) {
  bool found = false;
  ValueMap made;
  for (Op* op : std::exchange(region.ops, {})) {
    region.ops.push_back(op);
    if (op->code == Opcode::Parallel) continue;
    const auto rises = [&](const Value* value) { return divergence.shape(value).stride.value_or(0) > 0; };
    const bool isShared = op->code == Opcode::Loop && std::ranges::any_of(op->body().arguments, rises);
    for (Region& nested : op->regions) found |= visit(module, nested, divergence, isInSharedLoop || isShared);
    if (!isInSharedLoop || op->code != Opcode::Load || !op->memory->isGlobal() || !rises(op->operands[0])) continue;
    Builder b(module, region, op->location);
    Value* index = inLaterGroup(b, op->operands[0], made);
    if (index == op->operands[0]) continue;
    b.access(Opcode::Prefetch, op->memory, {index});
    found = true;
  }
  return found;
}

}  // namespace

bool prefetchForLaterGroups(Module& module, Region& code, const Divergence& divergence) {
  if (!visit(module, code, divergence, false)) return false;
  remark("prefetching for later groups");
  return true;
}

}  // namespace tornado::passes
