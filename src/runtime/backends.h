// The backends of a process, their devices, and which device a task gets.
#pragma once

#include <memory>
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

  const std::vector<Backend>& all() const { return backends_; }
  // Throws NoSuchDevice, or Error(Unavailable) if there are no devices at all.
  Device& device(DeviceId id) const;

 private:
  std::vector<Backend> backends_;
  std::vector<std::string> problems_;  // why each backend that was tried is not there
};

DeviceId defaultDevice(const Options& options);
// From the setting "<graph>.<task>.device", or "<graph>.device", or else the default.
DeviceId chooseDevice(const Settings& settings, const Options& options, std::string_view graph, std::string_view task);

}  // namespace tornado::runtime
