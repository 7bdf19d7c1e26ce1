#include "passes/groups/shared_updates.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "passes/analysis/rival_groups.h"
#include "passes/analysis/value_sources.h"
#include "passes/parallelize/keyed_updates.h"
#include "passes/rewriting/narrow_values.h"
#include "passes/rewriting/rewrite.h"
#include "passes/rewriting/uses.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool isLocalId(const Op& op) { return op.code == LocalId; }

bool differsBetweenThreads(const Value* value, const ValueSources& sources) {
  const auto isOwn = [](const Op& op) {
    return isLocalId(op) || (op.memory != nullptr && op.memory->space == ir::Space::Private);
  };
  return sources.reaches(value, isOwn, [](const Op& op) { return op.effect() != ir::Effect::Sync; });
}

bool isData(const Op& op) { return op.code == Load && op.memory->rowTable != ir::RowTable::Distinct; }

bool isOnlyThreadData(const Value* key, const ValueSources& sources) {
  return !sources.reaches(key, isLocalId, std::not_fn(isData)) &&
         sources.reaches(key, isLocalId, [](const Op&) { return true; });
}

// Whether each thread of a group means to make the update, or it does not matter how many do.
bool countsForEachThread(const Updates& updates, ir::Type element, const ir::Function& kernel) {
  if (updates.combine != Add && updates.combine != Mul && updates.combine != Xor) return true;
  std::vector<const Value*> amounts;
  for (const Value* value : updates.running) {
    if (value->op->code == Load || keepsElementBits(*value->op, element)) continue;
    for (const Value* operand : value->op->operands) {
      if (!updates.running.contains(operand) && operand->op != nullptr) amounts.push_back(operand);
    }
  }
  const ValueSources sources(kernel);
  return amounts.empty() ||
         std::ranges::any_of(amounts, [&](const Value* amount) { return differsBetweenThreads(amount, sources); });
}

ir::Region& regionOf(const Op& wanted, ir::Function& kernel) {
  ir::Region* home = &kernel.body;
  ir::walk(kernel.body, [&](Op& op) {
    for (ir::Region& region : op.regions) home = std::ranges::count(region.ops, &wanted) != 0 ? &region : home;
  });
  return *home;
}

// `slot = count[i]++`: with a constant step, the atomic stands where the load does and gives all users the old value.
bool countAtomically(ir::Module& module, ir::Region& home, std::span<Op* const> ops) {
  Op& load = *ops.front();
  const Op& store = *ops.back();
  if (store.code != Store || store.operands[0] != load.operands[0]) return false;
  const Value* stored = withoutCasts(store.operands[1], store.memory->element);
  const Op* sum = stored->producer(Add) != nullptr ? stored->op : stored->producer(Sub);
  if (sum == nullptr || sum->result()->type != load.result()->type || !sum->operands[1]->isConstant() ||
      withoutCasts(sum->operands[0], store.memory->element) != load.result())
    return false;
  const auto disturbs = [&](Op* outer) {
    return ir::contains(*outer, [&](const Op& op) { return op.memory == load.memory; }) || !escapesFrom(*outer).empty();
  };
  if (std::ranges::any_of(ops.subspan(1, ops.size() - 2), disturbs)) return false;
  ir::Region folded;
  Value* step = sum->operands[1];
  load.become(AtomicAdd);
  load.get<attr::Atomic>().isPartOfUpdate = true;
  load.operands.push_back(sum->code == Sub ? ir::Builder(module, folded).apply(Neg, {step}) : step);
  home.ops.insert(std::ranges::find(home.ops, &load), folded.ops.begin(), folded.ops.end());
  std::erase(home.ops, &store);
  return true;
}

// Each load of the kernel with the next store at its index.
using LoadsAndStores = std::vector<std::pair<const Op*, const Op*>>;
LoadsAndStores updatesIn(const ir::Function& kernel) {
  std::map<std::pair<const ir::Memory*, const Value*>, const Op*> loads;
  LoadsAndStores updates;
  ir::walk(kernel.body, [&](const Op& op) {
    if ((op.code != Load && op.code != Store) || op.memory->space == ir::Space::Private) return;
    const Op*& load = loads[{op.memory, op.operands[0]}];
    if (op.code == Store && load != nullptr) updates.emplace_back(load, &op);
    load = op.code == Load ? &op : nullptr;
  });
  return updates;
}

// Which threads come to one element in one execution of a store.
struct Sharing {
  bool isWithinGroup = false;
  bool isAcrossGroups = false;

  void add(const Rehearsal::Step& step, int groupThreads) {
    std::map<int32_t, int> groupAt;
    for (const Rehearsal::Touch& touch : step.touches) {
      const int group = touch.thread / groupThreads;
      const auto [last, isFirst] = groupAt.emplace(touch.index, group);
      if (isFirst) continue;
      isWithinGroup |= last->second == group;
      isAcrossGroups |= last->second != group && step.op->memory->isGlobal();
      last->second = group;
    }
  }
};

}  // namespace

bool makeUpdateAtomic(ir::Module& module, const Op& load, const Op& store, bool acrossGroups) {
  ir::Region& home = regionOf(load, module.entry);
  const auto first = std::ranges::find(home.ops, &load);
  const auto last = std::find_if(first, home.ops.end(), [&](const Op* outer) {
    return ir::contains(*outer, [&](const Op& op) { return &op == &store; });
  });
  if (last == home.ops.end()) return false;
  Op& block = *module.newOp(Block, {}, load.location);
  std::vector<Op*>& ops = block.body().ops;
  ops.assign(first, last + 1);
  if (ir::contains(block, [](const Op& op) { return op.code == Barrier; })) return false;

  const std::optional<Updates> updates = matchUpdates(block, *load.memory);
  UseCounts everywhere = countUses(module.entry.body.ops);
  UseCounts inside = countUses(ops);
  const auto isUsedLater = [&](const Value* value) { return inside[value] != everywhere[value]; };
  if (!updates || std::ranges::any_of(updates->running, isUsedLater)) return countAtomically(module, home, ops);
  if (!acrossGroups && !countsForEachThread(*updates, load.memory->element, module.entry)) return false;

  updateAtomically(module, block, *load.memory);
  ir::walk(block.body(), [&](Op& op) {
    if (ir::isAtomic(op.code) && op.memory == load.memory) op.get<attr::Atomic>().isPartOfUpdate = true;
  });
  home.ops.insert(home.ops.erase(first, last + 1), ops.begin(), ops.end());
  return true;
}

void makeUpdatesByKeyAtomic(ir::Module& module) {
  LoadsAndStores updates = updatesIn(module.entry);
  if (updates.empty()) return;
  const ValueSources sources(module.entry);
  std::erase_if(updates, [&](const auto& update) { return !isOnlyThreadData(update.first->operands[0], sources); });
  for (const auto& [load, store] : updates) makeUpdateAtomic(module, *load, *store, true);
}

std::set<size_t> makeUpdatesBySharedKeyAtomic(ir::Module& module, const Expectation& expectation) {
  LoadsAndStores updates = updatesIn(module.entry);
  if (updates.empty()) return {};
  const ValueSources sources(module.entry);
  const auto isAny = [](const Op&) { return true; };
  // Data that all threads see alike moves all their keys alike, and is left to the search for races.
  const auto isOwnData = [&](const Op& op) {
    const auto isId = [](const Op& source) { return source.code == LocalId || source.code == GroupId; };
    return isData(op) && sources.reaches(op.operands[0], isId, isAny);
  };
  std::erase_if(updates, [&](const auto& update) {
    return !sources.reaches(update.first->operands[0], isOwnData, std::not_fn(isData));
  });
  if (updates.empty()) return {};

  MemorySet memories;
  for (const auto& [load, store] : updates) memories.insert(load->memory);
  const RehearsalScript script(module.entry, std::move(memories), false);
  std::vector<GroupIndex> groups = outerGroups(*expectation.grid);
  std::map<const Op*, Sharing> sharing;
  for (const MadeUpData data : {MadeUpData::Ones, MadeUpData::OnesOtherWay}) {
    const Rehearsal rehearsal = rehearseWithRivals(script, expectation, groups, data);
    for (const Rehearsal::Step& step : rehearsal.steps) {
      if (step.op->code == Store) sharing[step.op].add(step, rehearsal.groupThreads);
    }
  }
  std::map<size_t, bool> countsForEach;
  for (size_t i = 0; i < updates.size(); i++) {
    const Sharing& who = sharing[updates[i].second];
    // Threads of a group that always have the same key may be repeating one piece of work.
    if (who.isWithinGroup || who.isAcrossGroups)
      countsForEach[i] = !who.isWithinGroup || differsBetweenThreads(updates[i].first->operands[0], sources);
  }
  std::set<size_t> made;
  for (const auto& [i, counts] : countsForEach) {
    if (makeUpdateAtomic(module, *updates[i].first, *updates[i].second, counts)) made.insert(i);
  }
  return made;
}

}  // namespace tornado::passes
