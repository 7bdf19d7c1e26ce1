// Folds, shares equal computations, tidies control flow and removes dead code, until none of them finds more.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void simplify(ir::Module& module);
void simplify(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
