#include "passes/parallelize/expose_races.h"

#include "passes/analysis/uniformity.h"

namespace tornado::passes {

void exposeRaces(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) {
    if (kernel.mapping != ir::Mapping::Loops || kernel.dimensions == 0) continue;
    Uniformity uniformity(kernel.body);
    ir::walk(kernel.body, [&](const ir::Op& op) {
      kernel.keepsIterationsApart |=
          op.code == ir::Opcode::Store && op.memory->isGlobal() && uniformity.comesFromData(op.operands[0]);
    });
  }
}

}  // namespace tornado::passes
