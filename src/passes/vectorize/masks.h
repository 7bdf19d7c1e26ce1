// Translates the program of one lane into that of a vector of them, with masks for its branches and loops.
#pragma once

#include "ir/builder.h"
#include "passes/analysis/divergence.h"
#include "passes/vectorize/width.h"

namespace tornado::passes {

// How the lanes come to run the code.
struct Entry {
  const ir::Value* first = nullptr;  // if set, the code reads `firstValue` in its place
  ir::Value* firstValue = nullptr;
  ir::Value* lanesLeft = nullptr;  // if set, only so many lanes are active, and at least one
  bool returnsAfterFault = true;   // from the kernel, once all lanes have faulted, rather than go on after the code
  bool isWholeWarp = false;        // the lanes are the threads of a warp, in their order
};

// Appends the vector form of `scalar`, which needs no terminator and is left as it is.
void emitLanes(ir::Builder& out, const ir::Region& scalar, const Divergence& divergence, Width width,
               const Entry& entry);

}  // namespace tornado::passes
