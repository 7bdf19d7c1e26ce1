// `speculate j` takes loads out of the `if`s in a loop, where the host can show that they stay in bounds anyway and the
// kernel does not write their array. They can then be hoisted, or staged with no clamp:
//
//   for j: if j != i: s += a[j] - a[i]      becomes      for j: x = a[j]; y = a[i]; if j != i: s += x - y
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void speculate(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
