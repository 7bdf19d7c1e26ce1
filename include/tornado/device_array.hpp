// An array that lives on a device.
#pragma once

#include <ranges>
#include <span>
#include <tornado/core.hpp>

namespace tornado::inline v1 {

/// Kernels work on it in place, and it is read back on request. Copies of the object share the memory.
template <typename T>
class DeviceArray {
 public:
  /// Of zeroes.
  explicit DeviceArray(size_t length, const Device& device = {}) : DeviceArray(make(nullptr, length, device)) {}
  explicit DeviceArray(std::span<const T> contents, const Device& device = {}) : DeviceArray(contents.size(), device) {
    write(contents);
  }

  /// Over memory on that device, which outlives the array and its plans.
  static DeviceArray wrap(T* pointer, size_t length, const Device& device = {}) {
    if (pointer == nullptr && length != 0) throw Error(TORNADO_INVALID_ARGUMENT, "The pointer to wrap is null");
    return DeviceArray(make(pointer, length, device));
  }

  /// Shares a contiguous tensor's memory. It owns the tensor from the call on, even if it throws.
  template <typename Tensor>
  static DeviceArray fromDLPack(Tensor* tensor) {
    tornado_array* handle = nullptr;
    tornado_status status = TORNADO_OK;
    if constexpr (std::is_same_v<Tensor, DLManagedTensor>) {
      status = tornado_array_from_legacy_dlpack(tensor, &handle);
    } else {
      status = tornado_array_from_dlpack(tensor, &handle);
    }
    if (status != TORNADO_OK && tensor != nullptr && tensor->deleter != nullptr) tensor->deleter(tensor);
    detail::check(status);
    DeviceArray array{Owner(handle)};
    if (array.info().type != detail::typeOf<T>()) {
      throw Error(TORNADO_INVALID_ARGUMENT, "The tensor's elements are not of the DeviceArray's type");
    }
    return array;
  }

  /// Shares the memory until the tensor's deleter is called.
  DLManagedTensorVersioned* toDLPack() const {
    DLManagedTensorVersioned* tensor = nullptr;
    detail::check(tornado_array_to_dlpack(handle(), &tensor));
    return tensor;
  }

  DLManagedTensor* toLegacyDLPack() const {
    DLManagedTensor* tensor = nullptr;
    detail::check(tornado_array_to_legacy_dlpack(handle(), &tensor));
    return tensor;
  }

  size_t size() const { return info().length; }
  Device device() const { return Device(info().device); }
  /// In the device's memory.
  T* pointer() const { return static_cast<T*>(info().pointer); }
  tornado_array* handle() const { return handle_.get(); }

  void read(std::span<T> into, size_t offset = 0) const {
    detail::check(tornado_array_read(handle(), offset, into.size(), into.data()));
  }

  std::vector<T> read() const {
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<uint8_t> bytes(size());
      detail::check(tornado_array_read(handle(), 0, bytes.size(), bytes.data()));
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> contents(size());
      read(contents);
      return contents;
    }
  }

  void write(std::span<const T> from, size_t offset = 0) {
    detail::check(tornado_array_write(handle(), offset, from.size(), from.data()));
  }

  /// From now on, whatever uses the array runs after the work on this CUDA stream. Null is the legacy default stream.
  void setStream(void* stream) { detail::check(tornado_array_set_stream(handle(), stream)); }

 private:
  using Owner = detail::Owner<tornado_array, tornado_array_release>;

  explicit DeviceArray(Owner handle) : handle_(std::move(handle)) {}

  static Owner make(T* pointer, size_t length, const Device& device) {
    const tornado_array_info info{sizeof(info), detail::typeOf<T>(), sizeof(T), length, pointer, device.index(), 0};
    return detail::create<tornado_array, tornado_array_release>(tornado_array_create, &info);
  }

  tornado_array_info info() const {
    auto result = detail::sized<tornado_array_info>();
    detail::check(tornado_array_describe(handle(), &result));
    return result;
  }

  std::shared_ptr<tornado_array> handle_;
};

template <std::ranges::contiguous_range Range>
DeviceArray(const Range&) -> DeviceArray<std::ranges::range_value_t<Range>>;
template <std::ranges::contiguous_range Range>
DeviceArray(const Range&, const Device&) -> DeviceArray<std::ranges::range_value_t<Range>>;

}  // namespace tornado::inline v1
