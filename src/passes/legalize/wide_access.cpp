#include "passes/legalize/wide_access.h"

#include <algorithm>
#include <utility>

#include "passes/analysis/subscripts.h"
#include "passes/legalize/gather_loads.h"
#include "passes/simplify/dead_code.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;

bool isCandidate(const Op& op) {
  const bool single =
      (op.code == Opcode::Load && op.results.size() == 1) || (op.code == Opcode::Store && op.operands.size() == 2);
  return single && op.memory->space != ir::Space::Private;
}

// The accesses to `width` elements in a row, of which ops[first] is the lowest, if they can all wait for the last one:
// by then every index has been checked. Outputs are unspecified after a fault, so a store may wait too.
std::vector<size_t> findRun(const std::vector<Op*>& ops, size_t first, int width, Subscripts& subscripts) {
  const Op& lead = *ops[first];
  const Polynomial& start = subscripts.of(lead.operands[0]);
  if (!subscripts.isMultiple(start, width)) return {};
  std::vector<size_t> run{first};
  for (size_t i = first + 1; i < ops.size() && std::ssize(run) < width; i++) {
    if (ops[i] == nullptr) continue;
    const Op& op = *ops[i];
    if (op.effect() == ir::Effect::Sync || op.effect() == ir::Effect::Control) return {};
    const auto needsEarlier = [&](size_t member) {
      return std::ranges::count(op.operands, ops[member]->result()) != 0;
    };
    if (lead.code == Opcode::Load && std::ranges::any_of(run, needsEarlier)) return {};
    if (op.memory != lead.memory) continue;
    if (op.code != lead.code || !isCandidate(op)) return {};
    if (subscripts.of(op.operands[0]) == start + Polynomial::constant(std::ssize(run))) {
      run.push_back(i);
    } else if (op.code == Opcode::Store) {
      return {};
    }
  }
  return std::ssize(run) == width ? run : std::vector<size_t>{};
}

void joinRun(std::vector<Op*>& ops, const std::vector<size_t>& run) {
  Op* wide = std::exchange(ops[run.front()], nullptr);
  for (size_t i = 1; i < run.size(); i++) {
    const Op* member = std::exchange(ops[run[i]], nullptr);
    if (wide->code == Opcode::Store) {
      wide->operands.push_back(member->operands[1]);
    } else {
      wide->results.emplace_back(member->result())->op = wide;
    }
  }
  ops[run.back()] = wide;
  remark("wide accesses");
}

void widen(ir::Region& region, Subscripts& subscripts) {
  for (size_t i = 0; i < region.ops.size(); i++) {
    Op* op = region.ops[i];
    if (op == nullptr) continue;
    for (ir::Region& nested : op->regions) widen(nested, subscripts);
    for (int width = 4; width > 1 && isCandidate(*op); width /= 2) {
      if (width > widestRun(*op->memory)) continue;
      if (const auto run = findRun(region.ops, i, width, subscripts); !run.empty()) joinRun(region.ops, run);
    }
  }
  std::erase(region.ops, nullptr);
}

}  // namespace

void widenAccesses(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) {
    gatherLoads(module, kernel);
    Subscripts subscripts;
    widen(kernel.body, subscripts);
    removeDeadCode(module, kernel);
  }
}

}  // namespace tornado::passes
