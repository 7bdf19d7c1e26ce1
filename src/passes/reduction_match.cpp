// Follows the running value of a reduction from its loads to its stores.
#include <algorithm>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/reduction.h"
#include "passes/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

class Matcher {
 public:
  Matcher(const ir::Memory& memory, const Value* index) : memory_(memory), index_(index) {}

  std::optional<Opcode> run(const Op& loop) {
    bool matches = true;
    ir::walk(loop.body(), [&](const Op& op) { matches = matches && accepts(op); });
    // With no operator, as when `+= 0` has been folded away, any will do.
    return matches ? std::optional(combine_.value_or(Add)) : std::nullopt;
  }

 private:
  // `candidate <comparison> running value`
  struct Test {
    const Value* candidate;
    Opcode comparison;
  };

  bool isAccess(const Op& op, Opcode code) const {
    return op.code == code && op.memory == &memory_ && op.operands[0] == index_;
  }

  bool combinesBy(Opcode code) {
    if (code == Le || code == Ge) code = code == Le ? Lt : Gt;
    if (!memory_.element.isFloat() && (code == Lt || code == Gt)) code = code == Lt ? Min : Max;
    if (!combine_) combine_ = code;
    return combine_ == code;
  }

  bool acceptsTest(const Op& op, const Test& test) {
    if (op.code == If) {
      const Op& first = *op.body().ops[0];
      guardedStore_ = &first;
      const bool onlyStores =
          op.body().ops.size() == 2 && op.body().terminator()->target == &op && ir::isEmptyArm(op.regions[1], op);
      return onlyStores && isAccess(first, Store) && first.operands[1] == test.candidate && combinesBy(test.comparison);
    }
    if (op.code != Select) return false;
    running_.insert(op.result());
    if (op.operands[1] == test.candidate && running_.contains(op.operands[2])) return combinesBy(test.comparison);
    return op.operands[2] == test.candidate && running_.contains(op.operands[1]) && !memory_.element.isFloat() &&
           combinesBy(ir::inverted(test.comparison));
  }

  bool accepts(const Op& op) {
    if (isAccess(op, Load)) return running_.insert(op.result()).second;
    if (isAccess(op, Store)) return &op == guardedStore_ || running_.contains(op.operands[1]);
    for (const Value* operand : op.operands) {
      if (tests_.contains(operand)) return operand == op.operands[0] && acceptsTest(op, tests_.at(operand));
    }
    const auto isRunning = [&](const Value* value) { return running_.contains(value); };
    const auto count = std::ranges::count_if(op.operands, isRunning);
    if (count == 0) return true;
    if (!op.isPure() || count != (op.code == Select ? 2 : 1)) return false;
    const bool isFirst = isRunning(op.operands[0]);
    if (op.code >= Lt && op.code <= Ge) {
      return tests_.emplace(op.result(), Test{op.operands[isFirst ? 1 : 0], isFirst ? ir::mirrored(op.code) : op.code})
          .second;
    }
    running_.insert(op.result());
    switch (op.code) {
      case Select: return true;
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
  ValueSet running_;
  std::unordered_map<const Value*, Test> tests_;
  const Op* guardedStore_ = nullptr;
};

}  // namespace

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
