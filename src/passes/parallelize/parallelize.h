// Turns the loops marked @Parallel into `parallel` ops, or explains why one has to keep its order.
#pragma once

#include <string>
#include <vector>

#include "ir/ir.h"

namespace tornado::passes {

// A memory in which only a launch, with its arguments and data, can tell whether the iterations of a parallel op meet.
struct Doubt {
  const ir::Op* loop = nullptr;
  ir::Memory* memory = nullptr;
  bool isKeyed = false;  // the loop only updates it by key
  bool isBeyondSolver = false;
};

struct Parallelization {
  std::vector<Doubt> doubts;
  std::vector<std::string> warnings;
};

// The elements, besides ints and floats, whose updates by key may be made atomic.
struct AtomicWidths {
  bool narrow = true;
  bool wide = true;
};

// Precondition: the entry function is simplified, and its loops' bounds are hoisted.
Parallelization parallelize(ir::Module& module, AtomicWidths atomics = {});

}  // namespace tornado::passes
