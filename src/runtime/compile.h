// From a task's IR to a program on its device, showing whichever stages the options ask for.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "passes/access.h"
#include "runtime/device.h"
#include "runtime/host_program.h"
#include "runtime/kernel_set.h"
#include "runtime/profiler.h"
#include "support/options.h"

namespace tornado::runtime {

struct Compilation {
  std::vector<passes::Access> access;  // by Memory::id
  std::unique_ptr<HostProgram> host;
  std::unique_ptr<KernelSet> kernels;
  CompileTimes times;
};

// Lowers `module` in place. `task` is "graph.task". The module and the options outlive the result.
Compilation compile(ir::Module& module, std::string_view task, Device& device, const Options& options,
                    const Words& compilerFlags, const passes::Expectation& expectation);

}  // namespace tornado::runtime
