// Replaces the loads and stores of updates by ops that lose nothing when iterations meet:
//
//   h[key[i]] += x[i]      becomes      reduce [with=add] @h key[i], x[i]
//
// Without @Reduce, an element that only one iteration updates must get the JVM's bits. Where adding up its terms first
// could change those, as in `h[k] = h[k] + x + y` on floats, the update becomes an atomic one as it is written.
#pragma once

#include "passes/parallelize/match_updates.h"

namespace tornado::passes {

// Whether the loop only updates the memory by key, and any order of the updates gives the same integers. It may not
// where a cast cuts a minimum or maximum short, as in `h[k] = (byte) Math.max(h[k], anInt)`.
bool updatesInAnyOrder(const ir::Op& loop, const ir::Memory& memory);

// Precondition of these two: matchUpdates() accepts the loop.
void reduceByKey(ir::Module& module, ir::Op& loop, ir::Memory& memory);
void updateAtomically(ir::Module& module, ir::Op& loop, ir::Memory& memory);

// Precondition: matchTotals() accepts the parallel op.
void reduceTotals(ir::Module& module, ir::Op& loop, ir::Memory& memory);

}  // namespace tornado::passes
