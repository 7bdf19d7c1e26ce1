// Runs other schedules of a task on its device and with its present arguments, where the program cannot notice: on a
// queue of their own, with copies of all that the task writes, and with nothing printed, thrown or profiled.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "runtime/compiled_task.h"
#include "runtime/tuning/search.h"

namespace tornado::runtime {

class DeviceBench final : public Bench {
 public:
  // The task is bound, has records that hold its IR, and has an idle queue. Throws if the copies do not fit.
  explicit DeviceBench(CompiledTask& task);

  std::unique_ptr<Candidate> schedule(const Decider& decider);
  std::unique_ptr<Candidate> schedule(const std::vector<passes::Decisions>& decisions) override;
  void build(std::span<const std::unique_ptr<Candidate>> candidates) override;
  int64_t now() override { return nowInNanos(); }

  // Of a loop on the host, later runs take only about as many rounds as `first` does in that time. Gives the nests
  // that they launch, or nothing if it cannot run.
  std::optional<std::set<int>> limitRuns(Candidate& first, int64_t nanos);

 private:
  class Trial;

  struct Scratch {
    MemoryBudget::Charge charge;
    std::unique_ptr<Buffer> buffer;
    bool needsContents = false;
  };

  CompiledTask& task_;
  Options options_;
  std::map<Buffer*, Scratch> copies_;  // by the task's buffers
  int64_t kernelNanos_ = 0;
  DeviceQueue queue_;
  int64_t mostLaunches_ = INT64_MAX;  // of one kernel
  // Of the last run.
  std::set<int> launched_;
  bool wasCut_ = false;
};

}  // namespace tornado::runtime
