// Finds the tasks that fusion can consider: those whose host part may do no more than launch one element-wise kernel,
// after setting the start values of its reductions.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ir/ir.h"

namespace tornado::passes {

// A rectangular nest of parallel loops that cannot fault. It only computes, branches, and loads, stores and reduces
// into single elements of its arguments.
struct ElementwiseKernel {
  const ir::Module* module = nullptr;
  const ir::Function* function = nullptr;
  std::vector<const ir::Op*> nest;      // outermost first
  std::vector<const ir::Op*> accesses;  // in order
  size_t outerAccesses = 0;             // so many of the first are outside the innermost loop
};

// Whether the kernel only stores constants at constant places, as `sum[0] = 0` before a reduction does.
bool setsStartValues(const ir::Function& kernel);

// A copy of a lowered task, so that what a device later does to the original does not matter.
struct ElementwiseTask {
  ir::Module
      module;  // the entry function neither loops nor touches memory; only kernels of these two kinds have bodies
  std::vector<std::optional<ElementwiseKernel>> kernels;
};

// Null for any other task.
std::unique_ptr<const ElementwiseTask> copyIfElementwise(const ir::Module& lowered);

}  // namespace tornado::passes
