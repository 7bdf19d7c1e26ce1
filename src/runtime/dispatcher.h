// Holds a queue's commands from one finish() to the next, and passes them on in the way that was chosen.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "runtime/command.h"
#include "runtime/lanes.h"
#include "runtime/replay.h"
#include "runtime/timeline.h"

namespace tornado::runtime {

class Dispatcher {
 public:
  Dispatcher(Queue& queue, DeviceId device, Profiler* profiler);

  // While idle. What the queue cannot do is left out.
  void choose(bool replay, bool concurrent);
  // Whether commands wait for flush().
  bool defers() const { return replays_ || isConcurrent_; }
  // For work that goes straight to the queue.
  Timeline& timeline() { return timeline_; }

  // To be filled in and submitted.
  Command& newCommand(Command::Kind kind, std::string_view task);
  void submit(Command& command);
  // Whether unfinished transfers use the same host bytes in a way that their buffers do not put in order.
  bool hasHostHazard(bool isUpload, const Buffer& buffer, const HostData& data, size_t dataOffset, size_t bytes) const;

  void flush();
  // Flushes, and then as Queue::finish().
  std::optional<Fault> finish();
  void forgetRecordings() { replayer_.forget(); }

 private:
  void reset();

  Queue& queue_;
  bool canReplay_;
  Timeline timeline_;
  Replayer replayer_;
  std::optional<Lanes> lanes_;
  bool replays_ = false;
  bool isConcurrent_ = false;
  // Reused after each finish(), with the capacity of their vectors.
  std::deque<Command> commands_;
  size_t used_ = 0;
  std::vector<Command*> pending_;
  std::vector<const Command*> transfers_;
};

}  // namespace tornado::runtime
