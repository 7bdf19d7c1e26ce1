// Makes a load before its loop if every iteration would get the same from it.
//
//   for (k = 0; k < n; k++) s += c[i] * a[k]      becomes      x = 0 < n ? c[i] : 0; for (...) s += x * a[k]
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Leaves work for simplify().
void hoistLoads(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
