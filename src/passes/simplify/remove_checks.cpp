#include "passes/simplify/remove_checks.h"

namespace tornado::passes {

void removeChecks(ir::Module& module) {
  ir::walk(module.entry.body, [&](ir::Op& op) {
    if (op.effect() != ir::Effect::Fault || op.operands[0]->is(0) ||
        module.faultSites[op.get<attr::Fault>().site].kind == ir::FaultSite::Kind::Throw)
      return;
    op.operands[0] = module.constant(ir::kBool, 1);
  });
}

}  // namespace tornado::passes
