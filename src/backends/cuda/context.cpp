#include "backends/cuda/context.h"

namespace tornado::cuda {

Context::Scope::Scope(Context& context) : driver_(context.driver()) {
  driver_.check(driver_.ctxPushCurrent(context.handle()), "use the GPU's context");
}

Context::Scope::~Scope() {
  CUcontext popped = nullptr;
  driver_.ctxPopCurrent(&popped);
}

CUcontext Context::handle() {
  if (CUcontext known = handle_) return known;
  const std::scoped_lock lock(mutex_);
  if (handle_ == nullptr) {
    CUcontext retained = nullptr;
    driver_->check(driver_->primaryCtxRetain(&retained, device_), "create the GPU's context");
    handle_ = retained;
  }
  return handle_;
}

}  // namespace tornado::cuda
