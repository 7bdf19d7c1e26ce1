// Finds the records of one task's nests. A task is known by its lowered IR, so its name does not matter, and any change
// to its code or to the passes before scheduling makes it another.
#pragma once

#include <optional>
#include <string>

#include "passes/schedule/nest_report.h"
#include "runtime/tuning/records.h"
#include "support/options.h"

namespace tornado::runtime {

class TaskRecords {
 public:
  // Nothing if there is nothing to find, and nothing is to be tuned. The device outlives the result.
  static std::optional<TaskRecords> open(const ir::Module& lowered, const DeviceInfo& device, const Options& options);

  // As IR text, if the options asked for tuning.
  const std::string& lowered() const { return lowered_; }

  std::optional<TuningRecord> find(const passes::NestReport& nest) const;
  // Empty for the defaults.
  passes::Decisions decisionsFor(const passes::NestReport& nest) const;
  void store(const passes::NestReport& nest, const TuningRecord& record) const;

 private:
  std::string nameOf(const passes::NestReport& nest) const;

  const DeviceInfo* device_ = nullptr;
  std::string task_;
  std::string lowered_;
};

}  // namespace tornado::runtime
