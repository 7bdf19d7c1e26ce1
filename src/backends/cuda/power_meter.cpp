#include "backends/cuda/power_meter.h"

#include <utility>

#include "support/error.h"
#include "support/shared_library.h"

namespace tornado::cuda {
namespace {

constexpr int kSuccess = 0;
// The sensor is no faster, and a reading takes as long as hundreds of launches.
constexpr std::chrono::milliseconds kInterval{100};

}  // namespace

std::optional<int64_t> PowerMeter::milliwatts() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(isOpened_, true)) open();
  const auto now = std::chrono::steady_clock::now();
  if (read_ != nullptr && now >= nextReading_) {
    unsigned value = 0;
    latest_ = read_(device_, &value) == kSuccess ? std::optional<int64_t>(value) : std::nullopt;
    nextReading_ = now + kInterval;
  }
  return latest_;
}

void PowerMeter::open() {
  try {
    const SharedLibrary library(library_, SharedLibrary::Lifetime::Process);
    const auto find = library.require<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
    if (library.require<int()>("nvmlInit_v2")() != kSuccess || find(busId_.c_str(), &device_) != kSuccess) return;
    read_ = library.require<int(void*, unsigned*)>("nvmlDeviceGetPowerUsage");
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unavailable) throw;
  }
}

}  // namespace tornado::cuda
