#include "backends/cuda/buffer.h"

#include "support/error.h"

namespace tornado::cuda {

CudaBuffer::CudaBuffer(const std::shared_ptr<Context>& context, size_t bytes) : memory_(context), bytes_(bytes) {
  if (bytes == 0) return;  // which the driver refuses
  const Context::Scope scope(*context);
  const Driver& driver = context->driver();
  // An atomic on the last byte takes its whole word, and NVRTC may widen the last loads to one of 16 aligned bytes.
  const size_t padded = (bytes + 15) / 16 * 16;
  // The caller makes room, as it does on every device.
  const CUresult result = memory_.createOnce([&](CUdeviceptr* made) { return driver.memAlloc(made, padded); });
  size_t free = 0;
  size_t total = 0;
  if (result == CUDA_ERROR_OUT_OF_MEMORY && driver.memGetInfo(&free, &total) == CUDA_SUCCESS) {
    fail(ErrorKind::OutOfMemory, "Could not allocate {} bytes on the GPU, which has {} MiB free of {}", bytes,
         free >> 20, total >> 20);
  }
  driver.check(result, "allocate memory on the GPU");
  address_ = memory_.get();
}

std::unique_ptr<runtime::PageLock> lockPages(const std::shared_ptr<Context>& context, std::span<std::byte> memory) {
  struct Lock final : runtime::PageLock {
    explicit Lock(const std::shared_ptr<Context>& context) : registration(context) {}
    OwnedRegistration registration;
  };
  auto lock = std::make_unique<Lock>(context);
  const Context::Scope scope(*context);
  const CUresult result = lock->registration.createOnce([&](void** made) {
    *made = memory.data();
    return context->driver().memHostRegister(memory.data(), memory.size(), CU_MEMHOSTREGISTER_PORTABLE);
  });
  return result == CUDA_SUCCESS ? std::move(lock) : nullptr;
}

}  // namespace tornado::cuda
