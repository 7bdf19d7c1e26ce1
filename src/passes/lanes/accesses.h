// Chooses how each access of a vector of lanes is done. Whole vectors are loaded and shuffled wherever the lanes'
// elements lie close together, a test finds indices that happen to be consecutive, and what the machine has no
// instruction for goes lane by lane:
//   %r, %g = load_fields @a %i, 2     becomes     %low = load_lanes @a %i
//                                                 %high = load_lanes [offset = 8] @a %i
//                                                 %r = permute %low, %high, 0, 2, 4...
//                                                 %g = permute %low, %high, 1, 3, 5...
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

namespace tornado::passes {

// Precondition: the kernels are vectorised. Of the lane ops on memory, it leaves `prefetch`, `load_lanes` and
// `store_lanes`, and `gather` without hints; a mask is left only where the target has an instruction for it.
void legalizeLaneAccesses(ir::Module& module, const ir::Target& target);

}  // namespace tornado::passes
