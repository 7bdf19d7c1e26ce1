// Where the same is done to each field of the lanes' records, it does not matter which element sits in which lane. The
// vectors then stay in the order of memory, and are sorted into fields only if something needs that.
//
//   a, b = load_fields x, 2;                 a = load_lanes x;      b = load_lanes x + 8;
//   store_fields y, 2, a * k, b * k;   ->    store_lanes y, a * k;  store_lanes y + 8, b * k;
//
// Sums that a loop keeps for each field, as in one that was unrolled by hand, are sorted once, after the loop.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Precondition: the code is in the ops of lane_ops.def, and its vectors are not yet split.
void keepFieldsInterleaved(ir::Module& module, ir::Region& code);

}  // namespace tornado::passes
