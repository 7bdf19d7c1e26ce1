#include "runtime/tuning/records.h"

#include <fmt/format.h>

#include <charconv>

namespace tornado::runtime {
namespace {

// An entry is a line with the seconds, and then the decisions. That for no nest marks the device as tuned.
std::string keyOf(const DeviceInfo& device, const std::string& nest) {
  return KernelCache::key({"tuned decisions 1", device.platform, device.name, device.description,
                           std::to_string(device.computeUnits), nest});
}

}  // namespace

TuningRecords& TuningRecords::standard() {
  static auto* records = new TuningRecords(KernelCache::standard());
  return *records;
}

bool TuningRecords::hasAnyFor(const DeviceInfo& device) { return read(keyOf(device, "")).has_value(); }

std::optional<TuningRecord> TuningRecords::find(const DeviceInfo& device, const std::string& nest) {
  const std::optional<std::string> text = read(keyOf(device, nest));
  if (!text) return std::nullopt;
  int seconds = 0;
  const char* last = text->data() + text->size();
  const auto [end, error] = std::from_chars(text->data(), last, seconds);
  if (error != std::errc{} || end == last || *end != '\n') return std::nullopt;
  std::optional<passes::Decisions> decisions = passes::parseDecisions({end + 1, last});
  if (!decisions) return std::nullopt;
  return TuningRecord{std::move(*decisions), seconds};
}

void TuningRecords::store(const DeviceInfo& device, const std::string& nest, const TuningRecord& record) {
  write(keyOf(device, nest), fmt::format("{}\n{}", record.seconds, toString(record.decisions)));
  write(keyOf(device, ""), "tuned");
}

std::optional<std::string> TuningRecords::read(const std::string& key) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = written_.find(key); found != written_.end()) return found->second;
  }
  return cache_.find(key);
}

void TuningRecords::write(const std::string& key, const std::string& text) {
  cache_.store(key, text);
  const std::scoped_lock lock(mutex_);
  written_[key] = text;
}

}  // namespace tornado::runtime
