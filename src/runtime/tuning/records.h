// The decisions that tuning has found, kept in the kernel cache for later runs, and in memory in case there is none.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "passes/schedule/decisions.h"
#include "runtime/device.h"
#include "runtime/kernel_cache.h"

namespace tornado::runtime {

struct TuningRecord {
  passes::Decisions decisions;
  int seconds = 0;  // that the search was allowed
  bool operator==(const TuningRecord&) const = default;
};

class TuningRecords {
 public:
  // Those in the standard cache.
  static TuningRecords& standard();
  explicit TuningRecords(KernelCache& cache) : cache_(cache) {}

  // Costs one look-up, and spares a device that was never tuned all the others.
  bool hasAnyFor(const DeviceInfo& device);
  // `nest` is any text that tells one nest and size class from the others. A damaged entry is a miss.
  std::optional<TuningRecord> find(const DeviceInfo& device, const std::string& nest);
  void store(const DeviceInfo& device, const std::string& nest, const TuningRecord& record);

 private:
  std::optional<std::string> read(const std::string& key);
  void write(const std::string& key, const std::string& text);

  KernelCache& cache_;
  std::mutex mutex_;
  std::map<std::string, std::string> written_;
};

}  // namespace tornado::runtime
