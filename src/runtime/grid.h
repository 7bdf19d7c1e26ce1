// What a user's WorkerGrid means for the kernels that run as groups of threads.
#pragma once

#include <optional>
#include <string_view>

#include "passes/specialize/expectation.h"
#include "runtime/device.h"

namespace tornado::runtime {

// Throws Error(InvalidArgument) for sizes that no device could run.
void checkGrid(const Grid& grid, std::string_view task);

// Whether a task that is not yet lowered can tell its groups apart, other than by global indices.
bool observesGroups(const ir::Module& module);

// The grid to launch, with a local size that the device takes. No grid means one thread. A local size that is too
// large is replaced, unless the kernel depends on it: then this throws Error(InvalidArgument).
Grid completeGrid(const std::optional<Grid>& wish, const DeviceInfo& device, std::string_view task,
                  bool dependsOnLocalSize = false);

// What a host program sees of a grid: exactly so once the grid is complete.
passes::GridFacts factsOf(const std::optional<Grid>& grid);

bool isEmpty(const Grid& grid);
// Whether the last groups of a complete grid reach beyond its global size.
bool hasSurplusThreads(const Grid& grid);

}  // namespace tornado::runtime
