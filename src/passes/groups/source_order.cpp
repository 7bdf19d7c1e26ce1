#include "passes/groups/source_order.h"

#include <algorithm>
#include <span>
#include <utility>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

// The lines of the calls that lead to the first access among the ops, outermost first. Empty if there is none.
std::vector<int> firstAccessIn(std::span<Op* const> ops) {
  std::vector<int> lines;
  const auto takeLines = [&](const Op& op) {
    if (op.memory == nullptr) return false;
    for (const ir::Location* frame = op.location; frame != nullptr; frame = frame->caller) lines.push_back(frame->line);
    return true;
  };
  for (const Op* op : ops) {
    if (ir::contains(*op, takeLines)) break;
  }
  std::ranges::reverse(lines);
  return lines;
}

bool precedes(std::span<Op* const> a, std::span<Op* const> b) {
  const std::vector<int> first = firstAccessIn(a);
  return !first.empty() && first < firstAccessIn(b);
}

bool rejoins(const ir::Region& arm, const Op& branch) {
  return std::ranges::any_of(arm.ops, [&](const Op* outer) {
    return ir::contains(*outer, [&](const Op& op) { return op.target == &branch; });
  });
}

// If one arm never comes back, what follows the `if` is part of the other way, and can be put in its arm.
void nestRestIfEarlier(ir::Module& module, ir::Region& region, size_t position) {
  Op& branch = *region.ops[position];
  const std::span rest = std::span(region.ops).subspan(position + 1);
  const std::vector<Op*> breaks = jumpsTo(branch, Break);
  for (const int arm : {0, 1}) {
    ir::Region& other = branch.regions[1 - arm];
    if (rejoins(branch.regions[arm], branch) || breaks != std::vector{other.terminator()} ||
        !precedes(rest, branch.regions[arm].ops))
      continue;
    ValueMap results;
    for (size_t i = 0; i < branch.results.size(); i++) results[branch.results[i]] = breaks[0]->operands[i];
    substitute(rest, results);
    branch.results.clear();
    other.ops.pop_back();
    other.ops.insert(other.ops.end(), rest.begin(), rest.end());
    region.ops.resize(position + 1);
    ir::Builder(module, region, branch.location).append(Unreachable);
    return;
  }
}

void visit(ir::Module& module, ir::Region& region) {
  for (size_t i = 0; i < region.ops.size(); i++) {
    Op& op = *region.ops[i];
    if (op.code == If) nestRestIfEarlier(module, region, i);
    if (op.code == If && precedes(op.regions[1].ops, op.regions[0].ops)) {
      std::swap(op.regions[0], op.regions[1]);
      ir::Region negation;
      op.operands[0] = ir::Builder(module, negation, op.location).negate(op.operands[0]);
      region.ops.insert(region.ops.begin() + i, negation.ops.begin(), negation.ops.end());
      i += negation.ops.size();
    }
    for (ir::Region& nested : op.regions) visit(module, nested);
  }
}

}  // namespace

void putWaysInSourceOrder(ir::Module& module, ir::Function& function) { visit(module, function.body); }

}  // namespace tornado::passes
