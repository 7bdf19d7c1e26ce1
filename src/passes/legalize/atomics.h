// Replaces each atomic that a GPU lacks by the call of a routine, which computes the new contents from what it has seen
// and swaps them in if the word has not changed meanwhile:
//   %old = atomic_add @bytes %i, %x     becomes     %old = call atomic_add_i8 @bytes %i, %x
//
// No GPU has atomics narrower than an int. These swap the aligned word that holds the element, which fails if a
// neighbour has changed, and so loses none of its stores. Buffers and shared arrays end on a whole word.
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

namespace tornado::passes {

// Afterwards no atomic is narrow. For CUDA an addition of floats is marked `may_flush`, and a `reduce` is the machine's
// atomic on an int or a long. For OpenCL there is no `reduce`, and no addition of floats or doubles.
void lowerAtomics(ir::Module& module, const ir::Target& target);

}  // namespace tornado::passes
