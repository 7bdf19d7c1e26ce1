// A device's primary context, and ownership of the driver's objects in it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "backends/cuda/driver.h"

namespace tornado::cuda {

// The context is created on first use, as that takes a good part of a second and hundreds of megabytes. It is never
// released: other libraries share it, and the driver may be gone before our destructors run.
class Context {
 public:
  Context(std::shared_ptr<const Driver> driver, CUdevice device) : driver_(std::move(driver)), device_(device) {}

  const Driver& driver() const { return *driver_; }

  // Makes the context current on this thread, and afterwards restores whichever another library had there. Every entry
  // into the backend needs one: a thread starts with none, and a virtual thread changes its carrier.
  class Scope {
   public:
    explicit Scope(Context& context);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    const Driver& driver_;
  };

  // Calls the driver in this context and ignores any failure, as there is one for every call after a sticky error and
  // while the process exits.
  template <typename Call>
  void cleanUp(const Call& call) noexcept {
    if (handle_ == nullptr || driver_->ctxPushCurrent(handle_) != CUDA_SUCCESS) return;
    call();
    CUcontext popped = nullptr;
    driver_->ctxPopCurrent(&popped);
  }

  CUcontext handle();

 private:
  std::shared_ptr<const Driver> driver_;
  CUdevice device_;
  std::mutex mutex_;
  std::atomic<CUcontext> handle_ = nullptr;
};

// One of the driver's objects, which the entry point `Destroy` frees, on any thread.
template <typename Handle, auto Destroy>
class Owned {
 public:
  explicit Owned(std::shared_ptr<Context> context) : context_(std::move(context)) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle_ != Handle{}) context_->cleanUp([this] { (context_->driver().*Destroy)(handle_); });
  }

  Handle get() const { return handle_; }
  Context& context() const { return *context_; }

  // `make(Handle*)` is the driver call that creates the object. The context must be current.
  template <typename Make>
  CUresult create(const Make& make) {
    Handle made{};
    const CUresult result = make(&made);
    if (result == CUDA_SUCCESS) handle_ = made;
    return result;
  }

 private:
  std::shared_ptr<Context> context_;
  Handle handle_{};
};

using OwnedDeviceMemory = Owned<CUdeviceptr, &Driver::memFree>;
using OwnedPinnedMemory = Owned<void*, &Driver::memFreeHost>;
using OwnedRegistration = Owned<void*, &Driver::memHostUnregister>;
using OwnedGraph = Owned<CUgraph, &Driver::graphDestroy>;
using OwnedGraphExec = Owned<CUgraphExec, &Driver::graphExecDestroy>;
using OwnedStream = Owned<CUstream, &Driver::streamDestroy>;
using OwnedEvent = Owned<CUevent, &Driver::eventDestroy>;
using OwnedModule = Owned<CUmodule, &Driver::moduleUnload>;

}  // namespace tornado::cuda
