#include "passes/specialize/promote.h"

#include <algorithm>
#include <utility>

#include "ir/loops.h"
#include "passes/analysis/subscripts.h"
#include "passes/specialize/simple_loop.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Whether every iteration makes all of the loop's accesses to the memory, and all to one index.
bool alwaysAccessesOneElement(const SimpleLoop& loop, const Op& store) {
  return std::ranges::all_of(loop.body, [&](const Op* op) {
    if (op->memory == store.memory)
      return (op->code == Load || op->code == Store) && op->operands[0] == store.operands[0];
    return !ir::contains(*op, [&](const Op& nested) { return nested.memory == store.memory; });
  });
}

// A store of the start value, just before the loop, need not go through memory.
Value* startValue(ir::Builder& before, ir::Memory* memory, Value* index) {
  std::vector<Op*>& ops = before.region->ops;
  const auto last = std::find_if(ops.rbegin(), ops.rend(),
                                 [&](const Op* op) { return op->memory == memory || !op->regions.empty(); });
  Subscripts subscripts;
  if (last == ops.rend() || (*last)->code != Store || subscripts.of((*last)->operands[0]) != subscripts.of(index))
    return before.load(memory, index);
  Value* value = (*last)->operands[1];
  ops.erase(std::next(last).base());
  return value;
}

// Appends what has to precede the loop, and gives the store that has to follow it.
Op* promote(Version& version, ir::Builder& before, const SimpleLoop& loop, Op& store) {
  ir::Memory* memory = store.memory;
  if (memory->element.isNarrow() || !alwaysAccessesOneElement(loop, store)) return nullptr;
  ValueMap hoisted;
  Value* index = recompute(before, store.operands[0], definedIn({{loop.op}}), hoisted);
  if (index == nullptr || loop.assumeItRuns(version) == nullptr) return nullptr;

  Op& op = *loop.op;
  op.operands.push_back(startValue(before, memory, index));
  Value* argument = version.module.addArgument(op, memory->element, memory->name + "_element");
  ir::guardedJump(*ir::LoopInfo(op).exitTest())->operands.push_back(argument);
  Value* current = argument;
  ValueMap loaded;
  for (const Op* access : loop.body) {
    if (access->memory != memory) continue;
    if (access->code == Load) loaded[access->result()] = current;
    if (access->code == Store) current = lookUp(loaded, access->operands[1]);
  }
  std::erase_if(op.body().ops, [&](const Op* access) { return access->memory == memory; });
  substitute(op.body().ops, loaded);
  op.body().terminator()->operands.push_back(current);
  store.operands = {index, version.module.addResult(op, memory->element)};
  return &store;
}

}  // namespace

bool promoteAccumulators(Version& version, const Nest& nest) {
  bool changed = false;
  ir::Region& region = nest.loops[0]->body();
  for (Op* op : std::exchange(region.ops, {})) {
    ir::Builder before(version.module, region, op->location);
    std::vector<Op*> after;
    for (Op* store : op->code == Loop && isPlain({{op}}) ? op->body().ops : std::vector<Op*>{}) {
      if (store->code != Store || std::ranges::count(op->body().ops, store) == 0) continue;
      const std::optional<SimpleLoop> loop = matchSimpleLoop(version, *op);
      if (Op* moved = loop ? promote(version, before, *loop, *store) : nullptr) after.push_back(moved);
    }
    region.ops.push_back(op);
    region.ops.insert(region.ops.end(), after.begin(), after.end());
    changed |= !after.empty();
  }
  if (changed) remark("accumulators in registers");
  return changed;
}

}  // namespace tornado::passes
