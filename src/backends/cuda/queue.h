// A queue as CUDA streams, one for each lane, and its recordings as CUDA graphs.
#pragma once

#include <memory>

#include "backends/cuda/gpu.h"
#include "runtime/device.h"

namespace tornado::cuda {

// Each has a record in which its kernels report a fault.
constexpr size_t kLanes = 6;

std::unique_ptr<runtime::Queue> createQueue(const Gpu& gpu);

}  // namespace tornado::cuda
