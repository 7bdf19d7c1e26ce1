// The CPU device: kernels become C, which the system's compiler builds and a pool of threads runs.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device.h"

namespace tornado::cpu {

// Gives one device. The C compiler is looked for only when a kernel needs it; without one, compile() throws
// Error(Unavailable).
std::vector<std::unique_ptr<runtime::Device>> openBackend();

}  // namespace tornado::cpu
