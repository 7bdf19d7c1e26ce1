#include "ir/loops.h"

#include <algorithm>

#include "ir/fold.h"

namespace tornado::ir {

bool isEmptyArm(const Region& region, const Op& op) {
  const Op& first = *region.ops.front();
  return first.code == Opcode::Break && first.target == &op && first.operands.empty();
}

Op* guardedJump(const Op& op) {
  if (op.code != Opcode::If || !isEmptyArm(op.regions[1], op)) return nullptr;
  Op* jump = op.body().ops.front();
  return jump->isTerminator() && jump->code != Opcode::Unreachable && jump->target != &op ? jump : nullptr;
}

LoopInfo::LoopInfo(const Op& loop) : loop_(loop), inside_(loop.body().arguments.begin(), loop.body().arguments.end()) {
  std::unordered_set<const Op*> nested;
  walk(loop.body(), [&](Op& op) {
    inside_.insert(op.results.begin(), op.results.end());
    if (!op.regions.empty()) {
      nested.insert(&op);
      inside_.insert(op.body().arguments.begin(), op.body().arguments.end());
    }
    if (op.code == Opcode::Continue && op.target == &loop) {
      continues_.push_back(&op);
    } else if (op.isTerminator() && op.code != Opcode::Unreachable && !nested.contains(op.target)) {
      exits_.push_back(&op);
    }
  });
}

Value* LoopInfo::step(const Op& increment, const Value* variable) {
  return increment.operands[increment.operands[0] == variable ? 1 : 0];
}

const Op* LoopInfo::increment(size_t argument) const {
  const Value* variable = loop_.body().arguments[argument];
  if (!variable->type.isInteger() || variable->type.isVector()) return nullptr;
  const Op* found = nullptr;
  for (const Op* jump : continues_) {
    const Value* next = jump->operands[argument];
    const Op* op = next->producer(Opcode::Add) != nullptr ? next->op : next->producer(Opcode::Sub);
    if (op == nullptr || !isInvariant(step(*op, variable))) return nullptr;
    if (op->operands[0] != variable && (op->code == Opcode::Sub || op->operands[1] != variable)) return nullptr;
    if (found != nullptr && (found->code != op->code || step(*found, variable) != step(*op, variable))) return nullptr;
    if (found == nullptr || !op->is(&attr::Arithmetic::neverOverflows)) found = op;
  }
  return found;
}

Op* LoopInfo::exitTest() const {
  Op* first = *std::ranges::find_if_not(loop_.body().ops, &Op::isPure);
  const Op* jump = guardedJump(*first);
  return jump != nullptr && (jump->code != Opcode::Continue || jump->target != &loop_) ? first : nullptr;
}

std::optional<CountedLoop> matchCountedLoop(const Op& loop, const LoopInfo& info) {
  Op* test = info.exitTest();
  if (test == nullptr || test->operands[0]->kind != Value::Kind::Result) return std::nullopt;
  const Op& leave = *test->operands[0]->op;
  if (leave.code < Opcode::Eq || leave.code > Opcode::Ge) return std::nullopt;
  const std::vector<Value*>& arguments = loop.body().arguments;
  for (const size_t side : {0, 1}) {
    const auto variable = std::ranges::find(arguments, leave.operands[side]);
    Value* bound = leave.operands[1 - side];
    if (variable == arguments.end() || !info.isInvariant(bound)) continue;
    const auto argument = static_cast<size_t>(variable - arguments.begin());
    if (const Op* increment = info.increment(argument)) {
      const Opcode comparison = inverted(side == 0 ? leave.code : mirrored(leave.code));
      return CountedLoop{argument, *variable, loop.operands[argument], bound, comparison, increment, test};
    }
  }
  return std::nullopt;
}

}  // namespace tornado::ir
