// Turns the loops marked @Parallel into `parallel` ops, or explains why one has to keep its order.
#pragma once

#include <string>
#include <vector>

#include "ir/ir.h"
#include "passes/reduction.h"

namespace tornado::passes {

struct Parallelization {
  std::vector<Reduction> reductions;
  std::vector<std::string> warnings;
};

// Precondition: the entry function is simplified, and its loops' bounds are hoisted.
Parallelization parallelize(ir::Module& module);

}  // namespace tornado::passes
