// Follows the running value of a reduction, or of an update by key, from its loads to its stores.
#include <algorithm>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/reductions/reduction.h"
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

  std::optional<Opcode> run(const Op& loop) {
    bool matches = true;
    ir::walk(loop.body(), [&](Op& op) { matches = matches && accepts(op); });
    // With no operator, as when `+= 0` has been folded away, any will do.
    return matches ? std::optional(combine_.value_or(Add)) : std::nullopt;
  }

  std::vector<Update> updates;
  std::unordered_map<const Value*, Op*> loadOf;  // of each running value, and each test of one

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

  bool isRunning(const Value* value) const { return loadOf.contains(value) && !tests_.contains(value); }

  // An update by key is one step only if it stores where it loaded, and nothing was stored in between.
  bool acceptsStore(Op& store, Op* load, Op* guard) {
    updates.push_back({load, &store, guard});
    const bool isFresh = fresh_.contains(load) && load->operands[0] == store.operands[0];
    fresh_.clear();
    return isFresh || (index_ != nullptr && guard == nullptr);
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
    Op* load = loadOf.at(op.operands[0]);
    if (op.code == If) {
      guardedStore_ = onlyStoreOf(op);
      return guardedStore_ != nullptr && storeAlike(guardedStore_->operands[1], test.candidate) &&
             storeAlike(test.running, load->result()) && combinesBy(test.comparison) &&
             acceptsStore(*guardedStore_, load, &op);
    }
    if (op.code != Select) return false;
    loadOf[op.result()] = load;
    const auto chooses = [&](size_t candidate, size_t running) {
      return storeAlike(op.operands[candidate], test.candidate) && storeAlike(op.operands[running], test.running);
    };
    if (chooses(1, 2)) return combinesBy(test.comparison);
    return chooses(2, 1) && !memory_.element.isFloat() && combinesBy(ir::inverted(test.comparison));
  }

  bool accepts(Op& op) {
    if (op.memory == &memory_ && op.code != Load && op.code != Store) return false;
    if (op.memory != nullptr && !op.operands.empty() && loadOf.contains(op.operands[0])) return false;
    if (isAccess(op, Load)) return fresh_.insert(loadOf[op.result()] = &op).second;
    if (isAccess(op, Store)) {
      return &op == guardedStore_ ||
             (isRunning(op.operands[1]) && acceptsStore(op, loadOf.at(op.operands[1]), nullptr));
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
    Op* load = loadOf.at(running);
    loadOf[op.result()] = load;
    if (isComparison(op.code)) {
      tests_[op.result()] = {op.operands[isFirst ? 1 : 0], running, isFirst ? ir::mirrored(op.code) : op.code};
      return true;
    }
    if (keepsElementBits(op, memory_.element)) return true;
    switch (op.code) {
      case Select: return index_ != nullptr || loadOf.at(op.operands[2]) == load;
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
  std::unordered_set<const Op*> fresh_;  // the loads since the last store
  std::unordered_map<const Value*, Test> tests_;
  Op* guardedStore_ = nullptr;
};

}  // namespace

std::optional<Updates> matchUpdates(const Op& loop, const ir::Memory& memory) {
  Matcher matcher(memory, nullptr);
  const std::optional<Opcode> combine = matcher.run(loop);
  // Which of two zeros a comparison keeps depends on the order.
  if (!combine || isComparison(*combine)) return std::nullopt;
  Updates updates{*combine, matcher.updates};
  for (const auto& [value, load] : matcher.loadOf) updates.running.insert(value);
  return updates;
}

std::optional<std::vector<Reduction>> matchReductions(const Op& loop, ir::Memory& memory) {
  std::vector<Reduction> reductions;
  bool matches = !memory.element.isNarrow();
  ir::walk(loop.body(), [&](const Op& op) {
    if (op.memory != &memory) return;
    matches = matches && (op.code == Load || op.code == Store) && op.operands[0]->isConstant();
    if (!matches || op.code != Store || std::ranges::count(reductions, op.operands[0], &Reduction::index) != 0) return;
    const auto combine = Matcher(memory, op.operands[0]).run(loop);
    matches = combine.has_value();
    if (matches) reductions.push_back({&loop, &memory, op.operands[0], *combine});
  });
  return matches ? std::optional(reductions) : std::nullopt;
}

}  // namespace tornado::passes
