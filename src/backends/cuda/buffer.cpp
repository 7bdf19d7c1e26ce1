#include "backends/cuda/buffer.h"

#include "support/error.h"

namespace tornado::cuda {

CudaBuffer::CudaBuffer(const std::shared_ptr<Context>& context, size_t bytes) : memory_(context), bytes_(bytes) {
  if (bytes == 0) return;  // which the driver refuses
  const Context::Scope scope(*context);
  const Driver& driver = context->driver();
  const CUresult result = memory_.create([&](CUdeviceptr* made) { return driver.memAlloc(made, bytes); });
  size_t free = 0;
  size_t total = 0;
  if (result == CUDA_ERROR_OUT_OF_MEMORY && driver.memGetInfo(&free, &total) == CUDA_SUCCESS) {
    fail(ErrorKind::OutOfMemory, "Could not allocate {} bytes on the GPU, which has {} MiB free of {}", bytes,
         free >> 20, total >> 20);
  }
  driver.check(result, "allocate memory on the GPU");
}

}  // namespace tornado::cuda
