#include "passes/normalize/predicate.h"

#include <algorithm>

#include "passes/analysis/nest_ranges.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Both arms of a cheaper branch cost less than the branch does in a vector or a warp.
constexpr int kHeaviestSpeculation = 12;

// As `j != i` does.
bool nearlyAlwaysHolds(const Value* condition) {
  const Op* test = condition->producer(Ne);
  return test != nullptr && std::ranges::any_of(test->operands, [](const Value* side) {
           return side->kind == Value::Kind::Argument && side->op->code == For && side == ir::counterOf(*side->op);
         });
}

class Predicator {
 public:
  explicit Predicator(LoopNest& nest) : nest_(nest), version_(nest.version), written_(writtenIn(nest.body())) {}

  void visit(ir::Region& region) {
    for (Op* op : std::vector(region.ops)) {
      if (op->code == For) loops_.push_back(op);
      for (ir::Region& nested : op->regions) visit(nested);
      if (op->code == For) loops_.pop_back();
      if (op->code != If || std::ranges::all_of(loops_, [](const Op* loop) { return isParallel(*loop); })) continue;
      ir::Region before;
      for (ir::Region& arm : op->regions) liftLoads(before, arm, nearlyAlwaysHolds(op->operands[0]));
      std::vector<Value*> results;
      if (!select(before, *op, results)) before.ops.push_back(op);
      if (before.ops == std::vector{op}) continue;
      nest_.replace(*op, before.ops, results);
      changed = true;
    }
  }

  bool changed = false;

 private:
  // Whether iterations of some loop around it read the same element.
  bool isShared(const Polynomial& index) const {
    return std::ranges::any_of(loops_,
                               [&](const Op* loop) { return index.splitAt(ir::counterOf(*loop)->id).second.isZero(); });
  }

  bool maySpeculate(const Op& load, bool isLikely) {
    if (!load.memory->isGlobal() || written_.contains(load.memory) || nest_.target.isSanitized) return false;
    NestRanges ranges(version_);
    const Polynomial index = ranges.subscripts.of(load.operands[0]);
    std::vector<Value*> conditions;
    Value* last = isLikely || isShared(index) ? ranges.greatest(index, conditions) : nullptr;
    if (last == nullptr || !ranges.isAtLeast(index, 0, conditions)) return false;
    conditions.push_back(version_.host(Lt, {last, version_.convert(version_.lengthOf(load.memory), ir::kI64)}));
    return ranges.assumeAll(conditions);
  }

  // What kept the op from overflowing may have been the guard.
  void speculate(ir::Region& before, Op& op) {
    const bool wasSafe = op.is(&attr::Arithmetic::neverOverflows) && op.result()->type == ir::kI32;
    op.forgetGuardedFacts();
    Value* fits = wasSafe ? BoundsAnalysis(version_).guaranteeNoOverflow(op) : nullptr;
    if (fits != nullptr && version_.assume(fits)) op.markSafe();
    before.ops.push_back(&op);
  }

  void liftLoads(ir::Region& before, ir::Region& arm, bool isLikely) {
    const ValueSet inside = definedIn(arm.ops);
    std::unordered_set<const Op*> lifted;
    const auto gather = [&](const auto& self, const Value* value, std::unordered_set<const Op*>& needed) -> bool {
      if (!inside.contains(value) || lifted.contains(value->op) || !needed.insert(value->op).second) return true;
      return value->op->isPure() &&
             std::ranges::all_of(value->op->operands, [&](const Value* input) { return self(self, input, needed); });
    };
    for (const Op* op : arm.ops) {
      std::unordered_set<const Op*> needed{op};
      if (op->code == Load && gather(gather, op->operands[0], needed) && maySpeculate(*op, isLikely))
        lifted.merge(needed);
    }
    for (Op* op : arm.ops) {
      if (lifted.contains(op)) speculate(before, *op);
    }
    std::erase_if(arm.ops, [&](const Op* op) { return lifted.contains(op); });
  }

  bool select(ir::Region& before, Op& branch, std::vector<Value*>& results) {
    int weight = 0;
    for (const ir::Region& arm : branch.regions) {
      const Op& end = *arm.terminator();
      if (end.code != Break || end.target != &branch ||
          !std::all_of(arm.ops.begin(), arm.ops.end() - 1, std::mem_fn(&Op::isPure)))
        return false;
      const bool isLikely = &arm == &branch.body() && nearlyAlwaysHolds(branch.operands[0]);
      if (!isLikely) weight += weightOf(arm.ops) - 1;
    }
    if (weight > kHeaviestSpeculation) return false;
    for (const ir::Region& arm : branch.regions) {
      for (Op* op : std::span(arm.ops).first(arm.ops.size() - 1)) speculate(before, *op);
    }
    ir::Builder b(nest_.module, before, branch.location);
    for (size_t i = 0; i < branch.results.size(); i++) {
      results.push_back(b.select(branch.operands[0], branch.regions[0].terminator()->operands[i],
                                 branch.regions[1].terminator()->operands[i]));
    }
    return true;
  }

  LoopNest& nest_;
  Version& version_;
  MemorySet written_;
  std::vector<const Op*> loops_;
};

}  // namespace

bool predicateGuards(LoopNest& nest) {
  Predicator predicator(nest);
  predicator.visit(nest.body());
  return predicator.changed;
}

}  // namespace tornado::passes
