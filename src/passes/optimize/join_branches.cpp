#include "passes/optimize/join_branches.h"

#include <algorithm>
#include <utility>

#include "passes/rewriting/for_loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// What may be computed needlessly to save a branch.
constexpr int kMostSpeculated = 2;

// An `if` whose arms end by leaving it, and leave it in no other way.
bool fallsThrough(Op& op) {
  const auto leaves = [&](const ir::Region& arm) { return arm.terminator()->target == &op; };
  return op.code == If && std::ranges::all_of(op.regions, leaves) && jumpsTo(op, Break).size() == 2;
}

ValueMap resultsFrom(const Op& branch, int arm) {
  ValueMap values;
  for (size_t i = 0; i < branch.results.size(); i++)
    values[branch.results[i]] = branch.regions[arm].terminator()->operands[i];
  return values;
}

class Joiner {
 public:
  explicit Joiner(ir::Module& module) : module_(module) {}

  void visit(ir::Region& region) {
    joinNeighbours(region);
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) visit(nested);
      if (op->code == If) joinNested(region, *op);
      region.ops.push_back(op);
    }
  }

 private:
  void joinNeighbours(ir::Region& region) {
    Op* open = nullptr;
    size_t place = 0;  // of `open`, which only pure ops follow that do not need it
    const auto needsOpen = [&](const Value* operand) { return operand->op == open; };
    for (Op* op : std::exchange(region.ops, {})) {
      if (open != nullptr && op->code == If && op->operands == open->operands && fallsThrough(*op)) {
        // Those go first. A jump or a check in the branch may be what their facts rest on.
        for (; place + 1 < region.ops.size(); place++) {
          std::swap(region.ops[place], region.ops[place + 1]);
          region.ops[place]->forgetGuardedFacts();
        }
        appendArms(*open, *op);
        continue;
      }
      if (!op->isPure() || std::ranges::any_of(op->operands, needsOpen)) {
        open = fallsThrough(*op) ? op : nullptr;
        place = region.ops.size();
      }
      region.ops.push_back(op);
    }
  }

  void appendArms(Op& first, Op& second) {
    for (const int arm : {0, 1}) {
      std::vector<Op*>& ops = first.regions[arm].ops;
      const std::vector<Op*>& more = second.regions[arm].ops;
      substitute(more, resultsFrom(first, arm));
      Op* end = ops.back();
      end->operands.insert(end->operands.end(), more.back()->operands.begin(), more.back()->operands.end());
      ops.insert(ops.end() - 1, more.begin(), more.end() - 1);
    }
    for (Value* result : second.results) first.results.emplace_back(result)->op = &first;
  }

  // Appends to `before` what the joint condition needs.
  void joinNested(ir::Region& before, Op& outer) {
    std::vector<Op*>& ops = outer.body().ops;
    if (ops.size() < 2 || ops.size() > kMostSpeculated + 2 || outer.regions[1].ops.size() != 1) return;
    Op& inner = *ops[ops.size() - 2];
    const std::span<Op* const> prefix = std::span(ops).first(ops.size() - 2);
    if (inner.code != If || inner.regions[1].ops.size() != 1 || !std::ranges::all_of(prefix, &Op::isPure) ||
        weightOf(prefix) > kMostSpeculated || !fallsThrough(inner) || !fallsThrough(outer)) {
      return;
    }
    Op* end = ops.back();
    std::vector<Value*> skipped = end->operands;
    const ValueMap otherwise = resultsFrom(inner, 1);
    for (Value*& value : skipped) value = lookUp(otherwise, value);
    if (skipped != outer.regions[1].terminator()->operands) return;

    for (Op* op : prefix) before.ops.emplace_back(op)->forgetGuardedFacts();
    outer.operands[0] = ir::Builder(module_, before, outer.location).apply(And, {outer.operands[0], inner.operands[0]});
    outer.get<attr::If>().isRare |= inner.is(&attr::If::isRare);
    substitute({{end}}, resultsFrom(inner, 0));
    ops = inner.body().ops;
    ops.back() = end;
  }

  ir::Module& module_;
};

}  // namespace

void joinBranches(ir::Module& module, ir::Function& function) { Joiner(module).visit(function.body); }

}  // namespace tornado::passes
