// The state behind the Driver API, and the way into it.
#pragma once

#include <map>
#include <mutex>
#include <string_view>

#include "simulator/driver/failures.h"
#include "simulator/driver/hardware.h"
#include "simulator/driver/stream.h"
#include "simulator/error.h"
#include "simulator/machine/launch.h"
#include "simulator/sanitizer/sanitizer.h"

namespace tornado::sim {

// Handles are numbers that are never used twice, so one that was destroyed, or is of another context, is refused.
template <typename Handle, typename T>
class HandleTable {
 public:
  Handle add(std::shared_ptr<T> object) {
    static uintptr_t next = 0x1000;
    const auto handle = reinterpret_cast<Handle>(next += 16);
    objects_[handle] = std::move(object);
    return handle;
  }

  bool contains(Handle handle) const { return objects_.contains(handle); }
  size_t size() const { return objects_.size(); }

  const std::shared_ptr<T>& operator[](Handle handle) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) {
      fail(CUDA_ERROR_INVALID_HANDLE, "the handle {:#x} is not alive in the current context",
           reinterpret_cast<uintptr_t>(handle));
    }
    return found->second;
  }

  std::shared_ptr<T> remove(Handle handle) {
    std::shared_ptr<T> object = (*this)[handle];
    objects_.erase(handle);
    return object;
  }

 private:
  std::map<Handle, std::shared_ptr<T>> objects_;
};

// Launches that are still queued keep the code alive.
struct LoadedModule {
  Module code;
  std::map<std::string, CUfunction, std::less<>> kernels;
};

struct Kernel {
  std::shared_ptr<LoadedModule> module;
  const Function& code;
  int maxDynamicSharedBytes;
  std::shared_ptr<const KernelNotes> notes;
};

// A device's primary context.
struct Context {
  int device = 0;
  int retained = 0;
  unsigned flags = 0;
  std::optional<Error> fault;                   // sticky
  std::vector<std::shared_ptr<Stream>> queues;  // the legacy stream first; destroyed streams until they are idle
  HandleTable<CUstream, Stream> streams;
  HandleTable<CUevent, Event> events;
  HandleTable<CUlinkState, std::string> links;  // each with its PTX
  HandleTable<CUmodule, LoadedModule> modules;
  HandleTable<CUfunction, Kernel> kernels;
  HandleTable<CUgraph, Graph> graphs;
  HandleTable<CUgraphExec, GraphExec> executables;

  Stream& stream(CUstream handle);
  void checkFault() const;
  // Reaches the marker, then reports a fault or the sanitizer's findings.
  void waitFor(const Marker& marker) const;
  void synchronize();
};

// A thread's stack of contexts. It has no destructor, so it still works while the thread or the process exits.
struct ContextStack {
  std::array<Context*, 64> contexts;
  size_t depth;
  uint64_t generation;

  Context* top() const { return depth == 0 ? nullptr : contexts[depth - 1]; }
};

struct SanitizerSettings {
  bool sanitize = false;
  std::string checks;
  uint32_t shuffleSeed = 0;
};

struct Driver {
  // Held for the whole of every call, kernels included.
  std::recursive_mutex mutex;
  std::string architecture;
  std::optional<SanitizerSettings> chosenSettings;  // in place of the environment's
  std::optional<Hardware> hardware;                 // set by cuInit, as are the next two
  std::unique_ptr<Sanitizer> sanitizer;
  uint32_t shuffleSeed = 0;
  uint64_t generation = 0;  // of tornadoSimReset
  bool inHostFunction = false;
  std::array<Context, Hardware::kMaxDevices> contexts;
  Memory memory;
  Counters counters;
  std::map<std::string, uint64_t, std::less<>> calls;
  Failures failures;
  std::map<std::thread::id, std::string> lastErrors;

  static Driver& instance();

  void startSanitizer();
  const Hardware& initialised() const;
  Context& primary(CUdevice device);
  Context& contextOf(CUcontext handle);
  ContextStack& stack() const;
  // The thread's context, which must be alive and without a fault.
  Context& current() const;
  // Frees all that the context owns.
  void reset(Context& context);
};

// Why this thread's last failed call failed.
std::string& lastError();

// Prints an error whose code alone would not explain it.
void report(const Error& error);

CUresult enterDriver(std::string_view function, void (*body)(void*, Driver&), void* closure);

// Runs the body of an entry point: locks, counts the call, and turns an Error into its code.
template <typename Body>
CUresult entry(const char* function, Body body) {
  return enterDriver(function, [](void* closure, Driver& driver) { (*static_cast<Body*>(closure))(driver); }, &body);
}

// A pointer argument that must not be null.
template <typename T>
T& required(T* pointer) {
  if (pointer == nullptr) fail(CUDA_ERROR_INVALID_VALUE, "a pointer argument is null");
  return *pointer;
}

inline void checkFlags(unsigned flags, unsigned known) {
  if ((flags & ~known) != 0) fail(CUDA_ERROR_INVALID_VALUE, "unknown flags {:#x}", flags & ~known);
}

}  // namespace tornado::sim
