// A stream of copies and launches, with the record in which its kernels report a fault.
#pragma once

#include <memory>

#include "backends/cuda/gpu.h"
#include "runtime/device.h"

namespace tornado::cuda {

std::unique_ptr<runtime::Queue> createQueue(const Gpu& gpu);

}  // namespace tornado::cuda
