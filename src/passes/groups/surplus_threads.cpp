#include "passes/groups/surplus_threads.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "passes/analysis/rehearsal.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// If the op multiplies a group's size by `factor` of the same axis: that axis. Otherwise -1.
int axisOfProduct(const Op* op, ir::Opcode factor) {
  for (int side = 0; op != nullptr && op->code == Mul && side < 2; side++) {
    const Op* size = op->operands[side]->producer(GroupSize);
    const Op* other = op->operands[1 - side]->producer(factor);
    if (size != nullptr && other != nullptr && size->get<attr::Axis>().axis == other->get<attr::Axis>().axis)
      return size->get<attr::Axis>().axis;
  }
  return -1;
}

bool isGlobalId(const Op& op) {
  for (int side = 0; op.code == Add && side < 2; side++) {
    const Op* local = op.operands[side]->producer(LocalId);
    if (local != nullptr && axisOfProduct(op.operands[1 - side]->op, GroupId) == local->get<attr::Axis>().axis)
      return true;
  }
  return false;
}

bool tellsOfGroups(const Value* value) {
  const Op* op = value->op;
  return op != nullptr && (op->code == LocalId || op->code == GroupId || op->code == GroupSize ||
                           op->code == GroupCount || axisOfProduct(op, GroupId) >= 0);
}

// If the value is half of another: that one. Otherwise null.
const Value* wholeOf(const Value* value) {
  const Op* op = value->kind == Value::Kind::Result ? value->op : nullptr;
  const bool halves = op != nullptr && (op->code == Div || op->code == Shr || op->code == UShr) &&
                      op->operands[1]->is(op->code == Div ? 2 : 1);
  return halves ? op->operands[0] : nullptr;
}

// Whether the jump halves a variable of its loop that starts from the width of the group.
bool halvesGroup(const Op& jump) {
  for (size_t i = 0; jump.code == Continue && jump.target->code == Loop && i < jump.operands.size(); i++) {
    const Value* start = jump.target->operands[i];
    const Op* size = (wholeOf(start) != nullptr ? wholeOf(start) : start)->producer(GroupSize);
    if (size != nullptr && size->get<attr::Axis>().axis == 0 &&
        wholeOf(jump.operands[i]) == jump.target->body().arguments[i])
      return true;
  }
  return false;
}

}  // namespace

ThreadUse threadUseOf(const ir::Function& kernel) {
  ThreadUse use;
  ir::walk(kernel.body, [&](const Op& op) {
    const bool isGlobal = isGlobalId(op) || axisOfProduct(&op, GroupId) >= 0 || axisOfProduct(&op, GroupCount) >= 0;
    use.readsIndices |= op.code == LocalId || op.code == GroupId;
    use.observesGroups |= op.code == Barrier || (op.memory != nullptr && op.memory->space == ir::Space::Shared) ||
                          (!isGlobal && std::ranges::any_of(op.operands, tellsOfGroups));
    use.halvesGroup |= halvesGroup(op);
    use.sizesArrays |= op.code == Clear && !op.operands.empty();
    use.usesWarps |= op.effect() == ir::Effect::Sync && op.code != Barrier;
  });
  return use;
}

void endSurplusThreads(ir::Module& module, int axis) {
  ir::Function& kernel = module.entry;
  Value* size = module.newValue(ir::kI32, Value::Kind::Parameter, nullptr, std::string("global_size_") + "xyz"[axis]);
  kernel.parameters.push_back(size);
  ValueMap sizes;
  ir::walk(kernel.body, [&](const Op& op) {
    if (axisOfProduct(&op, GroupCount) == axis) sizes[op.result()] = size;
  });
  substitute(kernel.body.ops, sizes);

  ir::Region start;
  ir::Builder b(module, start, kernel.body.ops.front()->location);
  b.inside(b.guard(b.apply(Ge, {b.globalId(axis), size}))).append(Return);
  kernel.body.ops.insert(kernel.body.ops.begin(), start.ops.begin(), start.ops.end());
}

const Op* findFaultOfSurplus(const ir::Function& kernel, const Expectation& expectation,
                             const std::array<int64_t, 3>& global) {
  const GridFacts& grid = *expectation.grid;
  const GroupIndex last{grid.groupCount[0] - 1, grid.groupCount[1] - 1, grid.groupCount[2] - 1};
  const auto isSurplus = [&](const Rehearsal::Touch& touch) {
    int32_t rest = touch.thread;
    for (const int axis : {0, 1, 2}) {
      const int32_t size = grid.groupSize[axis];
      if ((int64_t{last[axis]} * size) + (rest % size) >= global[axis]) return touch.pathBasis == Basis::Known;
      rest /= size;
    }
    return false;
  };
  const RehearsalScript script(kernel, {}, true);
  for (const Rehearsal::Step& step : rehearse(script, expectation, {&last, 1}, MadeUpData::Ones).steps) {
    if (std::ranges::any_of(step.touches, isSurplus)) return step.op;
  }
  return nullptr;
}

const Op* findHarmOfSurplus(const ir::Function& kernel, const Expectation& expectation, int width) {
  MemorySet outputs = writtenIn(kernel.body);
  std::erase_if(outputs, [](const ir::Memory* memory) { return !memory->isGlobal(); });
  const RehearsalScript script(kernel, std::move(outputs), true);
  const GridFacts& grid = *expectation.grid;
  std::vector<GroupIndex> groups{{}};
  if (const GroupIndex last{0, grid.groupCount[1] - 1, grid.groupCount[2] - 1}; last != groups[0])
    groups.push_back(last);
  Expectation cut = expectation;
  cut.grid->groupSize[0] = width;

  // A failed check counts as its op with the index 0.
  const auto deedOf = [](const Op& op, const Rehearsal::Touch& touch) {
    return std::pair(op.code == Check ? static_cast<const void*>(&op) : op.memory, touch.index);
  };
  for (const MadeUpData data : {MadeUpData::Large, MadeUpData::Ones}) {
    std::set<std::pair<const void*, int32_t>> doneAnyway;
    for (const Rehearsal::Step& step : rehearse(script, cut, groups, data).steps) {
      if (step.op->code == Load) continue;
      for (const Rehearsal::Touch& touch : step.touches) doneAnyway.insert(deedOf(*step.op, touch));
    }
    const Rehearsal whole = rehearse(script, expectation, groups, data);
    for (const Rehearsal::Step& step : whole.steps) {
      // The wider group gets further in a loop that is cut short, and a loop on made-up data is cut very short.
      const bool isFirst = std::ranges::all_of(step.iterations, [](const auto& turn) { return turn.number == 0; });
      for (const Rehearsal::Touch& touch : step.touches) {
        const bool isComparable = step.iterations.empty() || (isFirst && touch.pathBasis == Basis::Known);
        const bool counts = step.op->code == Check ? isComparable || touch.pathBasis == Basis::Known
                                                   : step.op->code != Load && isComparable;
        if (counts && !doneAnyway.contains(deedOf(*step.op, touch))) return step.op;
      }
    }
    if (!whole.restsOnData) break;
  }
  return nullptr;
}

}  // namespace tornado::passes
