// Small improvements to the loops that lanes run together, which LLVM would not make.
#pragma once

#include "ir/ir.h"
#include "passes/analysis/divergence.h"

namespace tornado::passes {

// Moves a load that is the same in every iteration in front of its counted loop, to where it happens only if that runs.
void hoistInvariantLoads(ir::Module& module, ir::Region& code);

// Computes before a `parallel` op the quotients and remainders that all its iterations share. LLVM would not,
// as they might trap.
void hoistDivisions(ir::Builder& before, ir::Op& parallel);

// The same for the loads of arrays that it does not write, which LLVM cannot tell from those that it does.
// `runs` says whether it has any iteration.
void hoistCommonLoads(ir::Builder& before, ir::Op& parallel, ir::Value* runs);

// The lanes of `for (k = lane; k < n; k += step)` part ways only in its last iteration. A copy of the loop runs those
// before it with no mask. Returns whether there were any, in which case `divergence` is out of date.
bool peelWholeIterations(ir::Module& module, ir::Region& code, const Divergence& divergence);

// The same for scalar loops that check their counter against a length: the copy runs, with no such check, as far as
// all would pass.
void peelUncheckedIterations(ir::Module& module, ir::Region& code);

// In loops that carry many values and write nothing, computes each value just before its first use. The operand of one
// row of a register tile is then dead before the next is loaded.
void shortenLifetimes(const ir::Region& code);

// Asks LLVM to unroll innermost loops of a few iterations.
void unrollShortInnerLoops(const ir::Region& code);

int opCount(const ir::Region& region);

}  // namespace tornado::passes
