// From a task's IR to a host program, and kernels that are ready for the device's compiler.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "passes/analysis/access.h"
#include "passes/fusion/elementwise.h"
#include "runtime/device.h"
#include "runtime/host_program.h"
#include "runtime/kernel_set.h"
#include "runtime/once_warnings.h"
#include "runtime/tuning/task_records.h"
#include "support/options.h"

namespace tornado::runtime {

struct Compilation {
  std::vector<passes::Access> access;  // by Memory::id
  std::unique_ptr<HostProgram> host;
  std::unique_ptr<KernelSet> kernels;
  std::shared_ptr<const passes::ElementwiseTask> elementwise;  // null unless fusion may consider the task
  std::optional<TaskRecords> records;                          // if anything on the device is tuned, or is to be
};

// Is shown a nest's default, and gives the decisions to take instead.
using Decider = std::function<passes::Decisions(const passes::NestReport&)>;

// Lowers `module` in place. `task` is "graph.task". The module and the options outlive the result.
// A warning that `warnings` has given is not repeated. A `decider` takes the place of what tuning has recorded.
Compilation compile(ir::Module& module, std::string_view task, Device& device, const Options& options,
                    const Words& compilerFlags, const passes::Expectation& expectation,
                    OnceWarnings* warnings = nullptr, const Decider& decider = {});

}  // namespace tornado::runtime
