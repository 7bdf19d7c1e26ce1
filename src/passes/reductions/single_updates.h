// The last resort for a `reduce`: each term goes into memory by itself.
//
//   reduce [with=add] @h %k, %x      becomes      atomic_add @h %k, %x
//
// Where no other thread can reach the element, a load and a store do. It stays if the device has an instruction for it.
#pragma once

#include "ir/ir.h"
#include "passes/reductions/target.h"

namespace tornado::passes {

// Precondition: only a kernel of one thread scans or compares.
void updateOneByOne(ir::Module& module, ir::Function& kernel, const ReductionTarget& target);

}  // namespace tornado::passes
