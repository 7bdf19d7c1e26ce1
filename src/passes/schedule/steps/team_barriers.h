// Puts a barrier wherever threads of a group might otherwise touch an element that another has just written, or write
// one that another has just read.
#pragma once

#include <unordered_map>

#include "ir/ir.h"

namespace tornado::passes::steps {

struct TeamWork {
  // Ops that do one job need no barrier between them. The owners' job is null, and they remain the same threads from
  // one iteration of a loop to the next. An op that is not listed is a job by itself.
  std::unordered_map<const ir::Op*, const ir::Op*> jobs;
  // The loops and `if` ops that all threads run together, each with whether iterations of it may meet in a buffer.
  std::unordered_map<const ir::Op*, bool> together;
};

void placeBarriers(ir::Module& module, ir::Region& region, const TeamWork& work);

}  // namespace tornado::passes::steps
