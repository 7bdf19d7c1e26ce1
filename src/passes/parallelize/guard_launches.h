// Leaves to the launch what parallelize could not decide. A kernel with such a loop gets a twin that is right whether
// or not the iterations meet, and the host chooses:
//
//   if (independent(arguments)) launch the kernel, else launch the twin
//
// The twin makes the updates reductions if that is all it takes, and otherwise runs the loop in order. Before it
// comes to that, a trial on the device may still show that the iterations do not meet.
#pragma once

#include "passes/parallelize/parallelize.h"

namespace tornado::passes {

// Precondition: the kernels have just been outlined. `isChecked` is as for appendTrial().
void guardLaunches(ir::Module& module, const Parallelization& loops, bool isChecked);

}  // namespace tornado::passes
