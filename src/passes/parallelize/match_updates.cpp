// Follows the running value of a reduction, or of an update by key, from its loads to its stores.
#include "passes/parallelize/match_updates.h"

#include <algorithm>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/reductions/combine.h"
#include "passes/rewriting/narrow_values.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

class Matcher {
 public:
  // With no index, it follows all the elements.
  Matcher(const ir::Memory& memory, const Value* index) : memory_(memory), index_(index) {}

  std::optional<Updates> run(const Op& loop) {
    if (!accepts(loop.body())) return std::nullopt;
    // With no operator, as when `+= 0` has been folded away, any will do.
    updates_.combine = combine_.value_or(Add);
    for (const auto& [value, load] : loadOf_) updates_.running.insert(value);
    return updates_;
  }

 private:
  // `candidate <comparison> running value`
  struct Test {
    const Value* candidate;
    const Value* running;
    Opcode comparison;
  };

  bool isAccess(const Op& op, Opcode code) const {
    return op.code == code && op.memory == &memory_ && (index_ == nullptr || op.operands[0] == index_);
  }

  bool combinesBy(Opcode code) {
    if (!memory_.element.isFloat() && isComparison(code)) code = code <= Le ? Min : Max;
    if (!combine_) combine_ = code;
    return combine_ == code;
  }

  bool isRunning(const Value* value) const { return loadOf_.contains(value) && !tests_.contains(value); }

  bool acceptsStore(Op& store, Op* load, Op* guard) {
    updates_.sites.push_back({load, &store, guard});
    const bool isFresh = fresh_.contains(load) && load->operands[0] == store.operands[0];
    fresh_.clear();
    updates_.areSingleSteps &= isFresh;
    return isFresh || guard == nullptr;
  }

  bool storeAlike(const Value* a, const Value* b) const {
    return withoutCasts(a, memory_.element) == withoutCasts(b, memory_.element);
  }

  // Null if the `if` does anything but cast a value and store it.
  Op* onlyStoreOf(Op& guard) const {
    const std::vector<Op*>& ops = guard.body().ops;
    Op* store = *std::ranges::find_if(ops, [&](const Op* op) { return !keepsElementBits(*op, memory_.element); });
    const bool isAlone = isAccess(*store, Store) && store == ops[ops.size() - 2] && ops.back()->target == &guard;
    return isAlone && ir::isEmptyArm(guard.regions[1], guard) ? store : nullptr;
  }

  bool acceptsTest(Op& op, const Test& test) {
    Op* load = loadOf_.at(op.operands[0]);
    if (op.code == If) {
      guardedStore_ = onlyStoreOf(op);
      return guardedStore_ != nullptr && storeAlike(guardedStore_->operands[1], test.candidate) &&
             storeAlike(test.running, load->result()) && combinesBy(test.comparison) &&
             acceptsStore(*guardedStore_, load, &op);
    }
    if (op.code != Select) return false;
    loadOf_[op.result()] = load;
    const auto chooses = [&](size_t candidate, size_t running) {
      return storeAlike(op.operands[candidate], test.candidate) && storeAlike(op.operands[running], test.running);
    };
    if (chooses(1, 2)) return combinesBy(test.comparison);
    return chooses(2, 1) && !memory_.element.isFloat() && combinesBy(ir::inverted(test.comparison));
  }

  bool accepts(const ir::Region& region) {
    return std::ranges::all_of(region.ops, [&](Op* op) { return accepts(*op) && acceptsRegions(*op); });
  }

  // A store in one arm of an `if` does not come before one in the other.
  bool acceptsRegions(const Op& op) {
    if (op.code != If) return op.regions.empty() || accepts(op.body());
    std::unordered_set<const Op*> other = fresh_;
    if (!accepts(op.regions[0])) return false;
    fresh_.swap(other);
    if (!accepts(op.regions[1])) return false;
    std::erase_if(fresh_, [&](const Op* load) { return !other.contains(load); });
    return true;
  }

  bool accepts(Op& op) {
    if (op.memory == &memory_ && op.code != Load && op.code != Store) return false;
    if (op.memory != nullptr && !op.operands.empty() && loadOf_.contains(op.operands[0])) return false;
    if (isAccess(op, Load)) return fresh_.insert(loadOf_[op.result()] = &op).second;
    if (isAccess(op, Store)) {
      return &op == guardedStore_ ||
             (isRunning(op.operands[1]) && acceptsStore(op, loadOf_.at(op.operands[1]), nullptr));
    }
    const bool repeats = op.code == Loop || op.code == Parallel;
    if (repeats && ir::contains(op, [&](const Op& part) { return isAccess(part, Store); })) fresh_.clear();
    for (const Value* operand : op.operands) {
      if (tests_.contains(operand)) return operand == op.operands[0] && acceptsTest(op, tests_.at(operand));
    }
    const auto count = std::ranges::count_if(op.operands, [&](const Value* value) { return isRunning(value); });
    if (count == 0) return true;
    if (!op.isPure() || count != (op.code == Select ? 2 : 1)) return false;
    const bool isFirst = isRunning(op.operands[0]);
    const Value* running = *std::ranges::find_if(op.operands, [&](const Value* value) { return isRunning(value); });
    Op* load = loadOf_.at(running);
    loadOf_[op.result()] = load;
    if (isComparison(op.code)) {
      tests_[op.result()] = {op.operands[isFirst ? 1 : 0], running, isFirst ? ir::mirrored(op.code) : op.code};
      return true;
    }
    if (keepsElementBits(op, memory_.element)) return true;
    switch (op.code) {
      case Select: updates_.areSingleSteps &= loadOf_.at(op.operands[2]) == load; return true;
      case Convert: return op.result()->type.isFloat() && op.operands[0]->type.isFloat();
      case Sub: return isFirst && combinesBy(Add);
      case Fma: return isRunning(op.operands[2]) && combinesBy(Add);
      case Add:
      case Mul:
      case Min:
      case Max:
      case And:
      case Or:
      case Xor: return combinesBy(op.code);
      default: return false;
    }
  }

  const ir::Memory& memory_;
  const Value* index_;
  std::optional<Opcode> combine_;
  Updates updates_;
  std::unordered_map<const Value*, Op*> loadOf_;  // of each running value, and each test of one
  std::unordered_set<const Op*> fresh_;           // the loads since the last store
  std::unordered_map<const Value*, Test> tests_;
  Op* guardedStore_ = nullptr;
};

}  // namespace

std::optional<Updates> matchUpdates(const Op& loop, const ir::Memory& memory) {
  std::optional<Updates> updates = Matcher(memory, nullptr).run(loop);
  // Which of two zeros a comparison keeps depends on the order.
  if (updates && (!updates->areSingleSteps || isComparison(updates->combine))) updates.reset();
  return updates;
}

std::optional<std::vector<Updates>> matchTotals(const Op& loop, const ir::Memory& memory) {
  std::vector<Updates> totals;
  ValueSet indices;
  bool matches = !memory.element.isNarrow();
  ir::walk(loop.body(), [&](const Op& op) {
    if (op.memory != &memory) return;
    matches = matches && (op.code == Load || op.code == Store) && op.operands[0]->isConstant();
    if (!matches || op.code != Store || !indices.insert(op.operands[0]).second) return;
    std::optional<Updates> updates = Matcher(memory, op.operands[0]).run(loop);
    matches = updates.has_value();
    if (matches) totals.push_back(std::move(*updates));
  });
  return matches ? std::optional(totals) : std::nullopt;
}

}  // namespace tornado::passes
