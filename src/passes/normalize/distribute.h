// Where the statements of a parallel loop want different schedules, each gets a nest, and then a launch, of its own.
//
//   for i:                                        for i: for j: s[i][j] = dot(q[i], k[j])
//     for j: s[i][j] = dot(q[i], k[j])   becomes  for i: softmax(s[i])
//     softmax(s[i])
//
// A value that a later statement needs goes through a temporary array.
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Takes a normalised nest. If it gives true, the kernel is lowered and has several nests, which only separateNests()
// can make into something that runs.
bool distribute(LoopNest& nest);

// Appends a kernel for each nest of these, by their places in Module::kernels, and launches them in turn.
void separateNests(ir::Module& module, const std::vector<int>& kernels);

}  // namespace tornado::passes
