// What a device's buffers, programs and queues share, and keep alive.
#pragma once

#include <memory>

#include "backends/cuda/context.h"
#include "backends/cuda/gpu_nvrtc.h"
#include "backends/cuda/launch_shape.h"
#include "backends/cuda/pinned_pool.h"
#include "backends/cuda/target.h"

namespace tornado::cuda {

// As tornado.backends names them. Without NVRTC, the first emits PTX too.
enum class Backend : uint8_t { Cuda, Ptx };

struct Gpu {
  Backend backend = Backend::Cuda;
  int architecture = 0;  // 90 for sm_90
  std::shared_ptr<Context> context;
  std::shared_ptr<GpuNvrtc> nvrtc;
  Target target;  // of generated kernels
  Limits limits;
  int mostSharedBytes = 0;  // in a block of a kernel that asks for them
  std::shared_ptr<PinnedPool> stagingBlocks;
  std::shared_ptr<PinnedPool> faultRecords;
};

// Of one of this backend's devices.
const Gpu& gpuOf(const runtime::Device& device);

}  // namespace tornado::cuda
