// A GPU's power draw, from NVIDIA's management library, which comes with the driver but not into every container.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace tornado::cuda {

class PowerMeter {
 public:
  // `busId` is "domain:bus:device.function". The library is opened at the first reading.
  explicit PowerMeter(std::string busId, std::string library = "libnvidia-ml.so.1")
      : busId_(std::move(busId)), library_(std::move(library)) {}

  // Nothing if the library is missing or the GPU does not say.
  std::optional<int64_t> milliwatts();

 private:
  void open();

  std::string busId_;
  std::string library_;
  std::mutex mutex_;
  bool isOpened_ = false;
  void* device_ = nullptr;
  int (*read_)(void* device, unsigned* milliwatts) = nullptr;
  std::chrono::steady_clock::time_point nextReading_;
  std::optional<int64_t> latest_;
};

}  // namespace tornado::cuda
