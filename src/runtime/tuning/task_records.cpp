#include "runtime/tuning/task_records.h"

#include <fmt/format.h>

#include "ir/text.h"

namespace tornado::runtime {
namespace {

// An edit elsewhere in the source file moves the lines, but leaves the kernel as it was.
std::string_view withoutLocations(std::string_view text) {
  const size_t last = text.rfind("\nlocation ");
  return last == std::string_view::npos ? text : text.substr(text.find('\n', last + 1));
}

}  // namespace

std::optional<TaskRecords> TaskRecords::open(const ir::Module& lowered, const DeviceInfo& device,
                                             const Options& options) {
  if (!options.autoTune && !TuningRecords::standard().hasAnyFor(device)) return std::nullopt;
  std::string text = ir::print(lowered);
  TaskRecords records;
  records.device_ = &device;
  records.task_ =
      KernelCache::key({withoutLocations(text), fmt::format("{} {} {} {}", options.tiling, options.fastMath,
                                                            options.reassociate, options.enableFma.value_or(false))});
  if (options.autoTune) records.lowered_ = std::move(text);
  return records;
}

std::optional<TuningRecord> TaskRecords::find(const passes::NestReport& nest) const {
  return nest.tuningClass.empty() ? std::nullopt : TuningRecords::standard().find(*device_, nameOf(nest));
}

passes::Decisions TaskRecords::decisionsFor(const passes::NestReport& nest) const {
  return find(nest).value_or(TuningRecord{}).decisions;
}

void TaskRecords::store(const passes::NestReport& nest, const TuningRecord& record) const {
  TuningRecords::standard().store(*device_, nameOf(nest), record);
}

std::string TaskRecords::nameOf(const passes::NestReport& nest) const {
  return fmt::format("{} {} {}", task_, nest.number, nest.tuningClass);
}

}  // namespace tornado::runtime
