// Where the current contents of one array are: on the host, on devices, or both. A plan has one for each array.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device_queue.h"
#include "runtime/graph.h"

namespace tornado::runtime {

class Residence {
 public:
  explicit Residence(std::shared_ptr<Array> array) : array_(std::move(array)) {}

  Array& array() const { return *array_; }
  // Whether a device has contents that the host has not.
  bool hostIsStale() const { return hostIsStale_; }
  size_t deviceBytes() const;

  // Makes the host's contents the current ones.
  void takeFromHost();
  // The same, but a small array that has not changed since the last such call keeps its device copies.
  void takeFromHostIfChanged();

  // The array's buffer on that device, holding the current contents unless they are not needed.
  Buffer& bufferOn(DeviceQueue& queue, bool needsContents);
  // The host's own memory as a buffer. Null if the device cannot use it, or if the array has a copy on some device.
  Buffer* aliasOn(DeviceQueue& queue);
  // Call when work that writes to bufferOn(queue) is queued.
  void markWritten(DeviceQueue& queue);

  // Queues a download if the host is stale.
  void updateHost();
  // Downloads and waits, if a device wrote the array and updateHost() has not been called since.
  void fetch(size_t offset, size_t bytes);

  // Frees the buffers; what only they held is lost. No queue may have work on them.
  void release();

 private:
  struct Copy {
    DeviceQueue* queue = nullptr;
    PooledBuffer buffer;
    bool isCurrent = false;
  };

  Copy& copyOn(DeviceQueue& queue);
  Copy* currentCopy();

  std::shared_ptr<Array> array_;
  std::vector<Copy> copies_;
  DeviceQueue* aliasQueue_ = nullptr;
  std::unique_ptr<Buffer> alias_;
  bool hostIsStale_ = false;
  bool canBeFetched_ = false;
  std::vector<std::byte> lastSeen_;  // by takeFromHostIfChanged(); empty if the copies may differ from it
};

}  // namespace tornado::runtime
