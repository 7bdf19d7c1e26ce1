// `carry j` passes on in a value what an iteration stores and it, or the next one, loads again. A recurrence through
// memory so becomes one that `distribute` can take apart.
//
//   for j in 1 .. n:                             x = a[0]
//     a[j] = a[j - 1] * b[j]      becomes        for j in 1 .. n: x = x * b[j]; a[j] = x
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void carry(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
