// A plan's queue on one device. It remembers whose launches are in flight, so that a fault leads back to its task.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/backends.h"
#include "runtime/device.h"
#include "runtime/graph.h"

namespace tornado::runtime {

class DeviceQueue {
 public:
  DeviceQueue(DeviceId id, Device& device) : id_(id), device_(device), queue_(device.createQueue()) {}

  DeviceId id() const { return id_; }
  Device& device() const { return device_; }

  // As in Queue.
  void upload(Buffer& buffer, HostData& data, size_t offset, size_t bytes);
  void download(Buffer& buffer, HostData& data, size_t offset, size_t bytes);
  void clear(Buffer& buffer, size_t offset, size_t bytes);
  // `code` outlives the next finish(). `surplusOf` is the user's grid, if its last groups reach beyond it.
  LaunchShape launch(const Launch& launch, TaskCode& code, const Grid* surplusOf);

  // These wait for all the work, and throw KernelFault if a launch had one. read() fills `into` even then.
  void finish();
  void read(Buffer& buffer, size_t offset, std::span<std::byte> into);
  void write(Buffer& buffer, std::span<std::byte> from);

  // Waits for the work and ignores what went wrong with it.
  void abandon() noexcept;

 private:
  struct InFlight {
    TaskCode* code = nullptr;
    std::optional<Grid> surplusOf;
  };

  template <typename Enqueue>
  void complete(const Enqueue& enqueue);

  DeviceId id_;
  Device& device_;
  std::unique_ptr<Queue> queue_;
  std::vector<InFlight> launches_;
  bool busy_ = false;
};

}  // namespace tornado::runtime
