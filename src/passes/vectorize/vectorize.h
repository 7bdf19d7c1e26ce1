// Makes a kernel's threads the lanes of SIMD vectors, as ISPC does (docs/cpu-device.md).
#pragma once

#include "ir/groups.h"
#include "ir/ir.h"

namespace tornado::passes {

inline constexpr int kWarpSize = 32;

struct VectorOptions {
  int registerBytes = 32;
  int registers = 0;  // for each value: 1, 2 or 4, or 0 to choose for each kernel
};

// Whether threads of the kernel wait for each other, in a barrier or a shuffle.
bool synchronizes(const ir::Function& kernel);

struct Vectorized {
  int lanes = 1;  // the most threads along x that run at once
  // Neighbouring threads gather from different rows, which those above and below them are likely to need too.
  bool gathersAcrossRows = false;
};

// Rewrites the body as a function of a range of threads, in the ops of lane_ops.def.
// If the kernel synchronizes, the range must be within one row and one warp, and no longer than its lanes.
// Precondition: the module is lowered, and each access is to one element.
Vectorized vectorize(ir::Module& module, ir::Function& kernel, const VectorOptions& options = {});

}  // namespace tornado::passes
