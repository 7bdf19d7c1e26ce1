// Issues commands, and while the profiler is on, finds out when each ran.
#pragma once

#include <vector>

#include "runtime/command.h"
#include "runtime/profiler.h"

namespace tornado::runtime {

class Timeline {
 public:
  // `profiler` may be null.
  Timeline(Queue& queue, DeviceId device, Profiler* profiler)
      : queue_(queue), device_(device), profiler_(profiler), hasClock_(queue.abilities().hasClock) {}

  bool isOn() const { return kernelNanos_ != nullptr || (profiler_ != nullptr && profiler_->isOn()); }
  // In place of telling a profiler.
  void addKernelTimesTo(int64_t* nanos) { kernelNanos_ = nanos; }
  void issue(Command& command, size_t lane);
  // `enqueue()` gives the queue one piece of work.
  template <typename Enqueue>
  void time(Activity::Kind kind, std::string_view task, size_t lane, size_t bytes, const Enqueue& enqueue) {
    if (!isOn()) return enqueue();
    Entry entry{{.kind = kind, .task = task, .device = device_, .lane = lane, .bytes = static_cast<int64_t>(bytes)}};
    if (hasClock_) entry.begin = queue_.mark(true);
    entry.activity.start = nowInNanos();
    enqueue();
    entry.activity.nanos = nowInNanos() - entry.activity.start;
    if (hasClock_) entry.end = queue_.mark(true);
    entries_.push_back(entry);
  }
  // After the queue's finish(): tells the profiler.
  void report();
  void discard() { entries_.clear(); }

 private:
  struct Entry {
    Activity activity;  // with the host's times
    Event begin = 0;
    Event end = 0;
  };

  Queue& queue_;
  DeviceId device_;
  Profiler* profiler_;
  int64_t* kernelNanos_ = nullptr;
  bool hasClock_;
  std::vector<Entry> entries_;
};

}  // namespace tornado::runtime
