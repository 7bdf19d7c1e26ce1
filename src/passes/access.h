// What a lowered task does with each memory, which decides the transfers it needs.
#pragma once

#include <vector>

#include "ir/ir.h"

namespace tornado::passes {

struct Access {
  bool read = false;
  bool written = false;
  // If set, a constant or a parameter of the entry function: the task never reads the memory, and writes every
  // element below this index unless it faults. If that covers the array, its old contents need no upload.
  const ir::Value* overwrittenUpTo = nullptr;
};

// Indexed by Memory::id.
std::vector<Access> analyzeAccess(const ir::Module& module);

}  // namespace tornado::passes
