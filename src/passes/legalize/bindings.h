// Turns the loops that a schedule has bound into the shape of a launch. One of two layouts is allowed.
//
// Loops on the grid are the outermost, at most three, with axes that fall to x. They become `parallel` ops. On the CPU
// device, a loop inside them may be bound to lanes. If no loop is bound, the band's outer loops go on the grid.
//
// Loops bound to groups are the outermost, and the host knows their counts. Inside them are nests of loops bound to
// threads, whose counts are constants. Both kinds are numbered with the innermost counting fastest. All of a group's
// threads run what is outside those nests, so it may write only private memory.
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Refuses any other layout, and a kernel that exceeds the target's limits.
void lowerBindings(LoopNest& nest);

}  // namespace tornado::passes
