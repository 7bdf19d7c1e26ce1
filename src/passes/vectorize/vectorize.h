// Makes a kernel's threads the lanes of SIMD vectors, as ISPC does (docs/cpu-device.md).
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// How many threads a kernel should run at once. With 1 for both, kernels stay scalar.
struct LaneCounts {
  int narrow = 8;
  int wide = 4;  // if some 64-bit value differs between threads
};

// Whether threads of the kernel wait for each other, in a barrier or a shuffle.
bool synchronizes(const ir::Function& kernel);

// Rewrites the body as a function of a range of threads, in the ops of lane_ops.def, and gives its number of lanes.
// If the kernel synchronizes, the range must be within one row and one warp, and no longer than that number.
// Precondition: the module is lowered, and each access is to one element.
int vectorize(ir::Module& module, ir::Function& kernel, LaneCounts counts = {});

}  // namespace tornado::passes
