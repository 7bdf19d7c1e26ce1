// Different arrays get different buffers, which is wrong if they share bytes of the host's memory and one is written.
#pragma once

#include <span>

#include "runtime/compiled_task.h"

namespace tornado::runtime {

// Throws Error(Unsupported), naming the two arrays.
void refuseOverlaps(std::span<const CompiledTask* const> tasks);

}  // namespace tornado::runtime
