// Works round a fault of NVRTC, seen in 13.0. In `for (i = 0; i < 23; i++)` it may count `i - 7` in place of `i`, and
// still compare as unsigned, so that the loop ends after one iteration. It does no harm to a test for equality, which
// NVRTC itself prefers unless the loop has a second way out. So such a loop gets `i != 23` from us.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void makeExitsExact(ir::Module& module);

}  // namespace tornado::passes
