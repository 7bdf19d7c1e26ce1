// From a task's IR to a program on its device, showing whichever stages the options ask for.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "passes/access.h"
#include "runtime/device.h"
#include "runtime/host_program.h"
#include "runtime/profiler.h"
#include "support/options.h"

namespace tornado::runtime {

struct Compilation {
  std::vector<passes::Access> access;  // by Memory::id
  std::unique_ptr<HostProgram> host;
  std::shared_ptr<Program> program;  // null if there are no kernels
  CompileTimes times;
};

// Lowers `module` in place. `task` is "graph.task".
Compilation compile(ir::Module& module, std::string_view task, Device& device, const Options& options,
                    const Words& compilerFlags);

}  // namespace tornado::runtime
