// The pipeline's last stage. It leaves only ops that the target's emitter can spell one by one. It works on the kernels
// that are about to be compiled, so a version that never runs costs nothing.
#pragma once

#include "ir/ir.h"
#include "ir/target.h"
#include "passes/pipeline/observer.h"

namespace tornado::passes {

struct LegalizeOptions {
  bool fusesMultiplyAdds = true;  // where the IR allows it and the target has the instruction
  int registers = 0;              // see VectorOptions
  Observer observer;
};

// Precondition: the module is lowered. Afterwards its kernels are fit only for the emitter.
void legalize(ir::Module& module, const ir::Target& target, const LegalizeOptions& options = {});

}  // namespace tornado::passes
