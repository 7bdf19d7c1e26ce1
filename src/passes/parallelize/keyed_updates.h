// Makes updates by key atomic, so that iterations with the same key lose nothing:
//
//   h[key[i]] += x[i]      becomes      atomic_add @h key[i], x[i]
//
// An element that only one iteration updates gets the JVM's bits.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Whether the loop only updates the memory by key, and any order of the updates gives the same integers. It may not
// where a cast cuts a minimum or maximum short, as in `h[k] = (byte) Math.max(h[k], anInt)`.
bool updatesInAnyOrder(const ir::Op& loop, const ir::Memory& memory);

// Precondition: matchUpdates() accepts the loop.
void updateAtomically(ir::Module& module, ir::Op& loop, ir::Memory& memory);

}  // namespace tornado::passes
