// Errors, options, devices and element types.
#pragma once

#include <tornado/tornado.h>

#include <bit>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace tornado::inline v1 {

/// Every failure. what() starts with the file and line, if it concerns a line of a kernel.
class Error : public std::runtime_error {
 public:
  Error(tornado_status status, const std::string& message, const std::string& file = {}, int line = 0)
      : std::runtime_error(message), status_(status), file_(std::make_shared<std::string>(file)), line_(line) {}

  tornado_status status() const noexcept { return status_; }
  const std::string& file() const noexcept { return *file_; }
  int line() const noexcept { return line_; }

 private:
  tornado_status status_;
  std::shared_ptr<const std::string> file_;  // shared, so that copying cannot throw
  int line_;
};

/// A bad index or a zero divisor in a running kernel. The execution's outputs are then unspecified.
class KernelFault : public Error {
 public:
  using Error::Error;
};

namespace detail {

inline void check(tornado_status status) {
  if (status == TORNADO_OK) return;
  if (status == TORNADO_KERNEL_FAULT) {
    throw KernelFault(status, tornado_error_message(), tornado_error_file(), tornado_error_line());
  }
  throw Error(status, tornado_error_message(), tornado_error_file(), tornado_error_line());
}

template <auto Release>
struct Releaser {
  void operator()(auto* handle) const noexcept { Release(handle); }
};

template <typename Handle, auto Release>
using Owner = std::unique_ptr<Handle, Releaser<Release>>;

// Calls a C function whose last parameter receives a handle.
template <typename Handle, auto Release>
Owner<Handle, Release> create(auto function, auto... arguments) {
  Handle* handle = nullptr;
  check(function(arguments..., &handle));
  return Owner<Handle, Release>(handle);
}

template <typename Struct>
Struct sized() {
  Struct result{};
  result.struct_size = sizeof(Struct);
  return result;
}

}  // namespace detail

/// Sets an option such as "tornado.checks" for the plans that are made afterwards.
inline void setOption(const std::string& name, const std::string& value) {
  detail::check(tornado_set_option(name.c_str(), value.c_str()));
}

/// A GPU, or the CPU. The default device is a GPU if there is one.
class Device {
 public:
  Device() : Device(TORNADO_DEFAULT) {}
  explicit Device(int index) { detail::check(tornado_device_describe(index, &info_)); }

  static std::vector<Device> all() {
    int32_t count = 0;
    detail::check(tornado_device_count(&count));
    std::vector<Device> devices;
    devices.reserve(static_cast<size_t>(count));
    for (int index = 0; index < count; ++index) devices.emplace_back(index);
    return devices;
  }

  int index() const { return info_.index; }
  bool isGpu() const { return info_.is_gpu != 0; }
  std::string name() const { return info_.name; }
  const tornado_device_info& info() const { return info_; }
  bool operator==(const Device& other) const { return index() == other.index(); }

 private:
  tornado_device_info info_ = detail::sized<tornado_device_info>();
};

/// An IEEE 754 binary16 number, laid out as CUDA's __half. Kernels compute with it as a float.
struct Half {
  uint16_t bits = 0;

  constexpr Half() = default;
  /// Rounds to nearest even.
  constexpr explicit Half(float value) {
    const auto raw = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = raw & 0x7fffffffU;
    uint32_t result = 0;
    if (magnitude >= 0x47800000U) {  // 65536
      result = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    } else if (magnitude < 0x38800000U) {  // subnormal, and the floats near 0.5 are as far apart as those
      result = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
    } else {
      result = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13U) & 1U)) >> 13U;
    }
    bits = static_cast<uint16_t>(result | ((raw >> 16U) & 0x8000U));
  }

  constexpr operator float() const {  // NOLINT(google-explicit-constructor): it is exact
    const uint32_t magnitude = bits & 0x7fffU;
    const uint32_t bias = magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U;
    const float value =
        magnitude < 0x400U ? static_cast<float>(magnitude) * 0x1p-24F : std::bit_cast<float>((magnitude << 13U) + bias);
    return (bits & 0x8000U) != 0 ? -value : value;
  }
};

/// The upper half of a float, laid out as CUDA's __nv_bfloat16. For device arrays and hand-written kernels.
struct BFloat16 {
  uint16_t bits = 0;
};

namespace detail {

template <typename T>
constexpr tornado_type typeOf() {
  static_assert(std::is_trivially_copyable_v<T>, "A device gets only the bytes of a value");
  constexpr int kLog = std::countr_zero(sizeof(T));
  if constexpr (std::is_enum_v<T>) return typeOf<std::underlying_type_t<T>>();
  if (std::is_same_v<T, bool>) return TORNADO_BOOL;
  if (std::is_integral_v<T> && kLog <= 3) return (std::is_signed_v<T> ? TORNADO_I8 : TORNADO_U8) + 2 * kLog;
  if (std::is_same_v<T, Half>) return TORNADO_F16;
#ifdef __FLT16_MAX__
  if (std::is_same_v<T, _Float16>) return TORNADO_F16;
#endif
  if (std::is_same_v<T, BFloat16>) return TORNADO_BF16;
  if (std::is_same_v<T, float>) return TORNADO_F32;
  if (std::is_same_v<T, double>) return TORNADO_F64;
  return std::is_pointer_v<T> || std::is_null_pointer_v<T> ? TORNADO_POINTER : TORNADO_STRUCT;
}

}  // namespace detail
}  // namespace tornado::inline v1
