// The CUDA and PTX backends: NVIDIA GPUs through the Driver API, or the simulator if tornado.simulate is set.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device.h"

namespace tornado::cuda {

// These are runtime::OpenBackends. Kernels become CUDA C, or PTX for a GPU that has no usable NVRTC.
std::vector<std::unique_ptr<runtime::Device>> openBackend();
// Kernels become PTX, and NVRTC is loaded only for hand-written CUDA C.
std::vector<std::unique_ptr<runtime::Device>> openPtxBackend();

}  // namespace tornado::cuda
