#include "passes/normalize/carry_elements.h"

#include <algorithm>
#include <ranges>

#include "passes/analysis/nest_dependence.h"
#include "passes/analysis/nest_ranges.h"
#include "passes/normalize/elements.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr size_t kMostCarried = 16;

// Threads the element's value through the code, in place of its accesses.
class Threader {
 public:
  Threader(ir::Module& module, const ir::Memory& memory, const std::unordered_set<const Op*>& accesses)
      : module_(module), memory_(memory), accesses_(accesses) {}

  bool touches(const Op& op) const {
    return ir::contains(op, [&](const Op& part) { return accesses_.contains(&part); });
  }

  // Only counted loops and two-way choices lie between the op and the accesses, and nothing jumps out of them.
  bool canThread(Op& op) const {
    if (op.regions.empty() || !touches(op)) return true;
    if (op.code != For && (op.code != If || !escapesFrom(op).empty())) return false;
    return std::ranges::all_of(op.regions, [&](const ir::Region& region) {
      return region.terminator()->target == &op && std::ranges::all_of(region.ops, [&](Op* nested) {
               return nested->isTerminator() || (escapesFrom(*nested).empty() && canThread(*nested));
             });
    });
  }

  // Gives the value after the op, which has regions.
  Value* thread(Op& op, Value* before) {
    const std::string name = memory_.name + "_element";
    if (op.code == For) {
      op.operands.push_back(before);
      before = module_.addArgument(op, before->type, name);
    }
    for (ir::Region& region : op.regions) {
      Value* last = thread(region, before);
      region.terminator()->operands.push_back(last);
    }
    return module_.addResult(op, before->type, name);
  }

 private:
  Value* thread(ir::Region& region, Value* current) {
    for (Op* op : std::exchange(region.ops, {})) {
      substitute({{op}}, loaded_);
      if (!accesses_.contains(op)) {
        region.ops.push_back(op);
        if (touches(*op)) current = thread(*op, current);
      } else if (op->code == Load) {
        loaded_[op->result()] = current;
      } else {
        Builder b(module_, region, op->location);
        current = asStored(b, op->operands[1], memory_.element);
      }
    }
    return current;
  }

  ir::Module& module_;
  const ir::Memory& memory_;
  const std::unordered_set<const Op*>& accesses_;
  ValueMap loaded_;
};

bool assumeAlwaysRuns(Version& version, const Op& loop) {
  NestRanges ranges(version);
  const Polynomial begin = ranges.subscripts.of(ir::beginOf(loop));
  const Polynomial end = ranges.subscripts.of(ir::endOf(loop));
  std::vector<Value*> conditions;
  return ranges.fitsInt(begin, conditions) && ranges.fitsInt(end, conditions) &&
         ranges.isAtLeast(end - begin, 1, conditions) && ranges.assumeAll(conditions);
}

// Whichever way the guards go, no other iteration of a parallel loop around this one touches those elements.
bool ownsWhatItStores(LoopNest& nest, const Op& loop) {
  return std::ranges::all_of(nest.around(loop), [&](Op* outer) {
    return !outer->is(&attr::For::isIndependent) || keepApart(nest.version, {{outer}}, {{outer}});
  });
}

bool carry(LoopNest& nest, Op& loop, const Op& store) {
  ir::Region made;
  Builder b(nest.module, made, store.location);
  ValueMap hoisted;
  ir::Memory* memory = store.memory;
  Value* index = recompute(b, store.operands[0], definedIn({{&loop}}), hoisted);
  if (index == nullptr) return false;
  Subscripts subscripts;
  const auto isSame = [&](const Op& op) {
    return op.memory == memory && isPlainAccess(op) &&
           subscripts.of(op.operands[0]) == subscripts.of(store.operands[0]);
  };
  std::unordered_set<const Op*> accesses;
  bool isAlone = true;
  ir::walk(loop.body(), [&](const Op& op) {
    if (isSame(op)) {
      accesses.insert(&op);
    } else if (op.memory == memory) {
      isAlone = isAlone && isPlainAccess(op) && neverMeet(nest.version, {{&loop}}, store, op);
    }
  });
  Threader threader(nest.module, *memory, accesses);
  if (!isAlone || !threader.canThread(loop)) return false;

  // A store that the program would not have made might be out of bounds, or undo that of another thread.
  const auto storesIt = [&](const Op* op) { return op->code == Store && isSame(*op); };
  const std::vector<Op*>& siblings = nest.regionOf(loop).ops;
  const auto place = std::ranges::find(siblings, &loop);
  const auto mayLeave = [](Op* op) { return !escapesFrom(*op).empty() || containsOp(*op, Check); };
  const bool isStoredAnyway = std::any_of(siblings.begin(), std::find_if(place, siblings.end(), mayLeave), storesIt);
  if (!isStoredAnyway && std::ranges::none_of(loop.body().ops, storesIt) && !ownsWhatItStores(nest, loop)) return false;

  // After a fault the element may hold its old value, but a check may be what keeps it in bounds.
  const std::vector<Op*>& work = loop.body().ops;
  const auto canFault = [](const Op* op) {
    return ir::contains(*op, [](const Op& part) { return part.effect() == ir::Effect::Fault; });
  };
  if (!isStoredAnyway &&
      std::none_of(work.begin(), std::ranges::find_if(work, canFault), [&](const Op* op) { return isSame(*op); }))
    return false;

  const std::vector<Value*> initial(ir::initialValuesOf(loop).begin(), ir::initialValuesOf(loop).end());
  const std::vector<Value*> results = loop.results;
  std::optional<Guarded> runs;
  if (!isStoredAnyway && !assumeAlwaysRuns(nest.version, loop))
    runs.emplace(b, b.apply(Lt, {ir::beginOf(loop), ir::endOf(loop)}));
  Builder& at = runs ? runs->body : b;
  Value* first = at.load(memory, index);
  at.region->ops.push_back(&loop);
  at.store(memory, index, threader.thread(loop, first));
  const std::vector<Value*> after = runs ? runs->end(results, initial) : results;
  nest.replace(loop, made.ops, after);
  return true;
}

}  // namespace

bool carryElements(LoopNest& nest) {
  bool changed = false;
  const std::vector<Op*> loops = nest.loops();
  for (Op* loop : loops | std::views::reverse) {
    const auto stops = [](const Op& op) { return op.effect() == ir::Effect::Sync; };
    if (loop->is(&attr::For::isIndependent) || ir::contains(*loop, stops)) continue;
    for (bool found = true; found && loop->results.size() < kMostCarried;) {
      std::vector<const Op*> stores;
      ir::walk(loop->body(), [&](const Op& op) {
        if (op.code == Store && isPlainAccess(op)) stores.push_back(&op);
      });
      found = std::ranges::any_of(stores, [&](const Op* store) { return carry(nest, *loop, *store); });
      changed |= found;
    }
  }
  return changed;
}

}  // namespace tornado::passes
