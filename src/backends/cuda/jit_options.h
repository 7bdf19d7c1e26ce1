// Options for the driver's own compiler, which makes machine code of PTX.
#pragma once

#include <cuda.h>

#include <map>
#include <span>
#include <string>

namespace tornado::cuda {

using JitOptions = std::map<CUjit_option, unsigned>;

// Adds names and numbers in turn, as in "CU_JIT_MAX_REGISTERS 64". Throws Error(InvalidArgument).
void addJitOptions(JitOptions& options, std::span<const std::string> flags);

}  // namespace tornado::cuda
