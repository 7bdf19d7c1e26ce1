// The device functions that generated CUDA C may call.
#pragma once

#include <string_view>
#include <vector>

#include "codegen/dialect.h"

namespace tornado::codegen {

inline constexpr std::string_view kCudaHelperQualifiers = "static __device__ inline";

// CUDA's own definitions replace portable ones of the same name.
std::vector<Helper> cudaHelpers(std::vector<Helper> portable);

}  // namespace tornado::codegen
