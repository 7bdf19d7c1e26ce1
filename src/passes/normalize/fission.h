// Takes a cheap chain out of a loop that is otherwise parallel, if the loop stores all that the chain needs.
//
//   for j: s[j] = dot(q, k[j]); m = max(m, s[j])      becomes      for j: s[j] = dot(q, k[j]);  for j: m = max(m, s[j])
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Returns whether it could.
bool splitOffChain(LoopNest& nest, ir::Op& loop);

}  // namespace tornado::passes
