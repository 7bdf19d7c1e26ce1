// Spells `for` ops as the `loop` ops that the vectoriser and the emitters know.
//
//   for k in [b, e): work      becomes      loop (k = b) { if (k >= e) break; work; continue k + 1 }
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Any binding is ignored: the iterations run in order.
void lowerForOps(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
