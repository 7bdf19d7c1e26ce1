// Joins a lane's accesses to neighbouring elements, such as the colours of a pixel, into one. The lanes' records can
// then be moved as whole vectors and shuffled, where each access by itself would go lane by lane.
//
//   r = a[3 * i];
//   g = a[3 * i + 1];      ->      r, g, b = a[3 * i];
//   b = a[3 * i + 2];
//
// A joint access needs no alignment.
#pragma once

#include "ir/ir.h"
#include "passes/analysis/divergence.h"

namespace tornado::passes {

inline constexpr int kMostFields = 4;
// With a larger stride, indices that are in bounds might have wrapped.
inline constexpr int kLargestStride = 1 << 24;

// Returns whether there were any, in which case `divergence` is out of date.
bool joinNeighbours(ir::Module& module, ir::Region& code, const Divergence& divergence);

}  // namespace tornado::passes
