// The vectoriser's first step, which leaves the code scalar: the program of one lane among lane_count.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Replaces `parallel`, `local_id`, `check` and the shuffles by loops over the range, and ops of lane_ops.def.
void buildThreadLoops(ir::Module& module, ir::Function& kernel);

}  // namespace tornado::passes
