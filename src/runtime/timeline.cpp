#include "runtime/timeline.h"

namespace tornado::runtime {
namespace {

Activity::Kind activityOf(Command::Kind kind) {
  switch (kind) {
    case Command::Kind::Upload: return Activity::Kind::Upload;
    case Command::Kind::Download: return Activity::Kind::Download;
    case Command::Kind::Clear: return Activity::Kind::Clear;
    case Command::Kind::Copy: return Activity::Kind::Copy;
    case Command::Kind::Launch: break;
  }
  return Activity::Kind::Kernel;
}

}  // namespace

void Timeline::issue(Command& command, size_t lane) {
  time(activityOf(command.kind), command.task, lane, command.bytes, [&] { command.issue(queue_); });
}

void Timeline::report() {
  for (const Entry& entry : entries_) {
    Activity activity = entry.activity;
    activity.dispatchNanos = activity.nanos;
    if (hasClock_) {
      // The queue was idle at its first event, so that is where the two clocks meet.
      const Entry& first = entries_.front();
      activity.start = first.activity.start + queue_.nanosBetween(first.begin, entry.begin);
      activity.nanos = queue_.nanosBetween(entry.begin, entry.end);
    }
    if (kernelNanos_ == nullptr) {
      profiler_->add(activity);
    } else if (activity.kind == Activity::Kind::Kernel) {
      *kernelNanos_ += activity.nanos;
    }
  }
  discard();
}

}  // namespace tornado::runtime
