// Takes loads out of the guards in inner loops, where the host can show that they are in bounds anyway, so that
// iterations can share them. A guard that is cheap, or that nearly always holds, then becomes a `select`.
//
//   if (j != i) s += f(x[j])      becomes      s = j != i ? s + f(x[j]) : s
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Returns whether anything changed.
bool predicateGuards(LoopNest& nest);

}  // namespace tornado::passes
