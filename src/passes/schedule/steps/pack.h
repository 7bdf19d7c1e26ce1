// `pack b i` reads once, before loop i, the elements of b that its inner loops read alike in every iteration, and keeps
// them in a private array in the order of their use:
//
//   for i:                                       for k: panel[k] = b[k * n + j]
//     for k: s += a[i][k] * b[k * n + j]   =>    for i:
//                                                  for k: s += a[i][k] * panel[k]
//
// On the CPU device the lanes' private arrays are interleaved, so whatever was gathered, masked or spread over many
// pages becomes one run of whole vectors: the panel of a hand-written matrix product.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

// Of all the arrays that one step makes.
inline constexpr int kMostPackedBytes = 64 << 10;

void pack(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
