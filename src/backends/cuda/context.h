// A device's primary context, and ownership of the driver's objects in it.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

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
    Context& context_;
  };

  // While someone else captures a CUDA graph, the driver by default refuses to allocate, free or wait, and spoils that
  // capture, in case the call was meant to be part of it. Ours never are, and for its life this says so.
  class OutsideCaptures {
   public:
    explicit OutsideCaptures(const Context& context) noexcept;
    ~OutsideCaptures();
    OutsideCaptures(const OutsideCaptures&) = delete;
    OutsideCaptures& operator=(const OutsideCaptures&) = delete;

   private:
    const Driver& driver_;
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;  // the thread's own, once they have been exchanged
    bool exchanged_;
  };

  // Calls the driver in this context, even if that is lost, and throws nothing. Gives the first error.
  template <typename Call>
  CUresult attempt(const Call& call) noexcept {
    if (handle_ == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
    if (const CUresult entry = driver_->ctxPushCurrent(handle_); entry != CUDA_SUCCESS) return entry;
    const CUresult result = call();
    leave();
    return result;
  }

  // Calls the driver in this context and ignores any failure, as there is one for every call after a sticky error and
  // while the process exits.
  template <typename Call>
  void cleanUp(const Call& call) noexcept {
    attempt([&] {
      call();
      return CUDA_SUCCESS;
    });
  }

  // Frees an object. If the driver refuses for now, the next Scope asks again.
  using Release = std::function<CUresult(const Driver&)>;
  void release(Release call) noexcept;

  // For a driver call that needs memory. If there is none, all that is idle is freed, and the call is made once more.
  template <typename Call>
  CUresult withRoom(const Call& call) {
    const CUresult result = call();
    if (result != CUDA_ERROR_OUT_OF_MEMORY || !freeIdleMemory) return result;
    freeIdleMemory();
    return call();
  }
  std::function<void()> freeIdleMemory;  // set before the first use

  // From now on every Scope throws DeviceLost with this message.
  void lose(std::string why);

  CUcontext handle();

 private:
  void leave() noexcept;
  void attend();

  std::shared_ptr<const Driver> driver_;
  CUdevice device_;
  std::atomic<CUcontext> handle_ = nullptr;
  std::atomic<bool> needsAttention_ = false;  // so that a Scope takes no lock while all is well
  std::mutex mutex_;
  std::string whyLost_;
  std::vector<Release> refused_;
};

// One of the driver's objects, which the entry point `Destroy` frees, on any thread.
template <typename Handle, auto Destroy>
class Owned {
 public:
  explicit Owned(std::shared_ptr<Context> context) : context_(std::move(context)) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle_ == Handle{}) return;
    context_->release([handle = handle_](const Driver& driver) { return (driver.*Destroy)(handle); });
  }

  Handle get() const { return handle_; }
  Context& context() const { return *context_; }

  // `make(Handle*)` is the driver call that creates the object. The context must be current.
  template <typename Make>
  CUresult create(const Make& make) {
    return context_->withRoom([&] { return createOnce(make); });
  }

  // The same, without freeing idle memory for it.
  template <typename Make>
  CUresult createOnce(const Make& make) {
    const Context::OutsideCaptures outside(*context_);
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
using OwnedLink = Owned<CUlinkState, &Driver::linkDestroy>;
using OwnedModule = Owned<CUmodule, &Driver::moduleUnload>;

}  // namespace tornado::cuda
