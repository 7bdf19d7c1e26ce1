// Divides a launch among the pool's threads.
#pragma once

#include <optional>
#include <span>

#include "backends/cpu/program.h"
#include "backends/cpu/worker.h"
#include "runtime/device.h"

namespace tornado::cpu {

// For parallel loops, each iteration counts as a group of one. Throws Error(InvalidArgument) for an impossible grid.
runtime::LaunchShape shapeOf(const Kernel& kernel, const runtime::Launch& launch);

// Gives the fault that is earliest in iteration order, if any.
std::optional<runtime::Fault> run(const Kernel& kernel, const runtime::LaunchShape& shape,
                                  std::span<std::byte* const> buffers, std::span<const ir::Bits> scalars);

}  // namespace tornado::cpu
