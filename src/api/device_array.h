// An array that lives on a device, outside any plan. It serves many threads at once.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "api/types.h"
#include "runtime/backends.h"

namespace tornado::api {

class DeviceArray {
 public:
  // Over `pointer`, or with zeroes of its own if that is null.
  DeviceArray(runtime::DeviceId id, Element element, size_t length, void* pointer);

  runtime::DeviceId id() const { return id_; }
  runtime::Device& device() const { return device_; }
  const Element& element() const { return element_; }
  size_t length() const { return length_; }
  runtime::Buffer& buffer() const { return *buffer_; }

  // These wait. Offsets are in bytes.
  void read(size_t offset, std::span<std::byte> into);
  void write(size_t offset, std::span<const std::byte> from);

  void setStream(void* stream);
  std::optional<void*> stream() const;
  void waitForStream();

  // Set only before the array is shared.
  bool readOnly = false;
  std::vector<int64_t> shape;   // for DLPack
  std::shared_ptr<void> owner;  // of memory that is not its own

 private:
  template <typename Work>
  void complete(const Work& work);

  runtime::DeviceId id_;
  runtime::Device& device_;
  Element element_;
  size_t length_;
  std::unique_ptr<runtime::Buffer> buffer_;
  mutable std::mutex mutex_;
  std::optional<void*> stream_;
  std::unique_ptr<runtime::Queue> queue_;  // on that stream
};

}  // namespace tornado::api

struct tornado_array {
  std::shared_ptr<tornado::api::DeviceArray> array;
};
