#include "passes/legalize/sincos.h"

#include <unordered_map>

#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;

void pair(ir::Region& region) {
  std::unordered_map<const ir::Value*, Op*> firstOf;
  std::erase_if(region.ops, [&](Op* op) {
    for (ir::Region& nested : op->regions) pair(nested);
    if (op->code != Opcode::Sin && op->code != Opcode::Cos) return false;
    Op& first = *firstOf.emplace(op->operands[0], op).first->second;
    if (first.code == op->code || first.results.size() > 1) return false;
    first.results.insert(op->code == Opcode::Sin ? first.results.begin() : first.results.end(), op->result());
    first.become(Opcode::Sin);
    op->result()->op = &first;
    remark("sincos");
    return true;
  });
}

}  // namespace

void pairSinesAndCosines(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) pair(kernel.body);
}

}  // namespace tornado::passes
