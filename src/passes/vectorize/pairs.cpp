#include "passes/vectorize/pairs.h"

#include <unordered_map>

#include "support/remarks.h"

namespace tornado::passes {

using namespace ir;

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
