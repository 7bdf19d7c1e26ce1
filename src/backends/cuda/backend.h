// The CUDA backend: NVIDIA GPUs through NVRTC and the Driver API, or the simulator if tornado.simulate is set.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device.h"

namespace tornado::cuda {

// A runtime::OpenBackend.
std::vector<std::unique_ptr<runtime::Device>> openBackend();

}  // namespace tornado::cuda
