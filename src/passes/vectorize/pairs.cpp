#include "passes/vectorize/pairs.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

constexpr size_t kFarthestPartner = 32;

bool follows(const Op& second, const Op& first) {
  if (second.code != Opcode::Load || second.memory != first.memory || second.results.size() != 1) return false;
  const Op* sum = second.operands[0]->producer(Opcode::Add);
  return sum && sum->operands[0] == first.operands[0] && sum->operands[1]->is(1);
}

// The first load moves down past its partner's bounds check, and takes along what is computed from it.
bool pairWithLater(std::vector<Op*>& ops, size_t position) {
  Op& load = *ops[position];
  std::unordered_set<const Op*> delayed{&load};
  for (size_t i = position + 1; i < std::min(ops.size(), position + kFarthestPartner); ++i) {
    Op& op = *ops[i];
    if (follows(op, load)) {
      op.result()->op = &load;
      load.results.push_back(op.result());
      const auto end = ops.erase(ops.begin() + i);
      std::stable_partition(ops.begin() + position, end, [&](const Op* other) { return !delayed.contains(other); });
      return true;
    }
    const bool depends =
        std::ranges::any_of(op.operands, [&](const Value* value) { return delayed.contains(value->op); });
    if (!op.isPure() && (depends || (op.code != Opcode::Require && op.code != Opcode::Load))) return false;
    if (depends) delayed.insert(&op);
  }
  return false;
}

}  // namespace

void pairLoads(Region& region, const Divergence& divergence) {
  for (size_t i = 0; i < region.ops.size();) {
    Op& op = *region.ops[i];
    for (Region& nested : op.regions) pairLoads(nested, divergence);
    const bool gathers = op.code == Opcode::Load && op.results.size() == 1 && op.memory->element.bytes() == 4 &&
                         !divergence.isVarying(op.memory) && divergence.shape(op.operands[0]).isVarying();
    if (!gathers || !pairWithLater(region.ops, i)) ++i;
  }
}

void pairAngles(Region& region, const Divergence& divergence) {
  std::unordered_map<const Value*, Op*> firstOf;
  std::erase_if(region.ops, [&](Op* op) {
    for (Region& nested : op->regions) pairAngles(nested, divergence);
    if ((op->code != Opcode::Sin && op->code != Opcode::Cos) || divergence.shape(op->result()).isUniform())
      return false;
    Op& first = *firstOf.try_emplace(op->operands[0], op).first->second;
    if (first.code == op->code || first.results.size() > 1) return false;
    first.results.insert(op->code == Opcode::Sin ? first.results.begin() : first.results.end(), op->result());
    first.become(Opcode::Sin);
    op->result()->op = &first;
    remark("sine with cosine");
    return true;
  });
}

}  // namespace tornado::passes
