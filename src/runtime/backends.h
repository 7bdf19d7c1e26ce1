// The backends of a process, their devices, and which device a task gets.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device.h"
#include "support/error.h"
#include "support/options.h"

namespace tornado::runtime {

// A backend that is built into the library.
struct BackendEntry {
  std::string_view name;
  OpenBackend open = nullptr;
  // Set if the backend is costly to start. It then starts only when one of its devices is wanted, or when no earlier
  // backend has a GPU and this, which starts nothing, says that it might.
  bool (*mayHaveGpu)() = nullptr;
};

struct Backend {
  std::string name;
  std::vector<std::unique_ptr<Device>> devices;
};

// Users write it as "backend:device".
struct DeviceId {
  int backend = 0;
  int device = 0;
  bool operator==(const DeviceId&) const = default;
};

class NoSuchDevice : public Error {
 public:
  NoSuchDevice(bool backendIsMissing, const std::string& message)
      : Error(ErrorKind::InvalidArgument, message), backendIsMissing_(backendIsMissing) {}
  bool backendIsMissing() const { return backendIsMissing_; }

 private:
  bool backendIsMissing_;
};

class Backends {
 public:
  // Opens those that the options name, each of which must work, or else those of `entries` that do.
  Backends(std::span<const BackendEntry> entries, const Options& options);

  // Starts them all.
  const std::vector<Backend>& all() const;
  // Null if there is none. These start only as many as they need.
  const Backend* find(int index) const;
  // The first that has a GPU, or else the CPU device's. Always 0 if that is the user's first choice.
  int preferred() const;
  // Throws NoSuchDevice, or Error(Unavailable) if there are no devices at all.
  Device& device(DeviceId id) const;

 private:
  void tryNext() const;

  std::vector<BackendEntry> candidates_;
  bool isUsersOrder_ = false;
  bool debug_ = false;
  mutable std::recursive_mutex mutex_;
  mutable size_t tried_ = 0;
  mutable std::vector<Backend> backends_;  // never moved, so that the first `count_` need no lock
  mutable std::atomic<size_t> count_ = 0;
  mutable std::vector<std::string> problems_;  // why each backend that was tried is not there
  mutable std::atomic<int> preferred_ = -1;
};

// Whether an NVIDIA GPU gets the PTX backend before the CUDA backend: by name, by priority, or as the build was made.
bool prefersPtx(const Options& options);

// Unless the options name a backend, it is the one that `backends` prefers.
DeviceId defaultDevice(const Options& options, const Backends* backends = nullptr);
// From the setting "<graph>.<task>.device", or "<graph>.device", or else the default.
DeviceId chooseDevice(const Settings& settings, const Options& options, std::string_view graph, std::string_view task,
                      const Backends* backends = nullptr);

}  // namespace tornado::runtime
