#include "passes/vectorize/inner_lanes.h"

#include <algorithm>
#include <map>

#include "passes/analysis/subscripts.h"
#include "passes/vectorize/whole_loop.h"

namespace tornado::passes {
namespace {

using namespace ir;

bool isInner(const Op& op) { return op.is(&attr::Parallel::isInner); }

// Otherwise the array may be scratch space, which each iteration starts afresh.
bool iterationsHaveOwnElements(Op& loop, const Memory* array) {
  const ValueSet inside = definedIn({{&loop}});
  Subscripts subscripts;
  std::optional<Polynomial> place;
  return !contains(loop, [&](const Op& op) {
    if (op.memory != array) return false;
    if (op.code != Opcode::Load && op.code != Opcode::Store) return true;
    const std::optional<int32_t> stride = strideIn(op.operands[0], loop.body().arguments[0], inside);
    if (!place) place = subscripts.of(op.operands[0]);
    return (stride != 1 && stride != -1) || *place != subscripts.of(op.operands[0]);
  });
}

}  // namespace

bool hasInnerLanes(const Function& kernel) {
  return std::ranges::any_of(kernel.body.ops, [](const Op* op) { return contains(*op, isInner); });
}

void shareArraysAmongLanes(Module& module, Function& kernel) {
  std::map<uint32_t, bool> mayShare;  // by id, for the private arrays that lanes write
  walk(kernel.body, [&](Op& op) {
    if (!isInner(op)) return;
    for (const Memory* array : writtenIn(op.body())) {
      if (array->space == Space::Private)
        mayShare.try_emplace(array->id, true).first->second &= iterationsHaveOwnElements(op, array);
    }
  });
  std::map<uint32_t, Memory*> shared;
  walk(kernel.body, [&](Op& op) {
    if (op.memory == nullptr || !mayShare[op.memory->id]) return;
    Memory*& array = shared[op.memory->id];
    if (array == nullptr)
      array = module.newMemory(op.memory->name, op.memory->element, Space::Shared, op.memory->length);
    op.memory = array;
  });
}

}  // namespace tornado::passes
