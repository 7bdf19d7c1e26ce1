// How many threads a kernel runs at once.
#pragma once

#include "ir/ir.h"
#include "passes/vectorize/divergence.h"
#include "passes/vectorize/vectorize.h"

namespace tornado::passes {

struct Width {
  int registerLanes = 1;
  int registers = 1;  // for each varying value

  int lanes() const { return registerLanes * registers; }
};

Width chooseWidth(const ir::Function& kernel, const Divergence& divergence, const VectorOptions& options);

}  // namespace tornado::passes
