// A user's own CUDA C++, PTX or cubin, on one GPU.
#pragma once

#include <memory>

#include "backends/cuda/gpu.h"
#include "runtime/cuda_code.h"

namespace tornado::cuda {

std::unique_ptr<runtime::CudaCode> loadUserCode(const Gpu& gpu, const runtime::CudaSource& source);

}  // namespace tornado::cuda
