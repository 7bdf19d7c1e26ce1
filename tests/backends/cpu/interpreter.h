// Runs a kernel of parallel loops over i32 memories in order, as the JVM would.
#pragma once

#include <optional>
#include <vector>

#include "runtime/device.h"

namespace tornado::cpu::testing {

// `memories` is indexed by Memory::id. Stops at the first fault.
std::optional<runtime::Fault> interpret(const ir::Function& kernel, std::vector<std::vector<int>>& memories);

}  // namespace tornado::cpu::testing
