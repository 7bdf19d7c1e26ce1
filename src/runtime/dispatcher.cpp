#include "runtime/dispatcher.h"

#include <algorithm>

namespace tornado::runtime {

Dispatcher::Dispatcher(Queue& queue, DeviceId device, Profiler* profiler)
    : queue_(queue), canReplay_(queue.abilities().records), timeline_(queue, device, profiler), replayer_(queue) {
  if (queue.abilities().lanes >= Lanes::kFewest) lanes_.emplace(queue, timeline_);
}

void Dispatcher::choose(bool replay, bool concurrent) {
  // The commands of a recording cannot be timed one by one.
  replays_ = replay && canReplay_ && !timeline_.isOn();
  isConcurrent_ = concurrent && lanes_;
}

Command& Dispatcher::newCommand(Command::Kind kind, std::string_view task) {
  if (used_ == commands_.size()) commands_.emplace_back();
  Command& command = commands_[used_++];
  command.kind = kind;
  command.task = task;
  command.readOnly = command.offset = command.sourceOffset = command.bytes = 0;
  return command;
}

void Dispatcher::submit(Command& command) {
  if (command.isTransfer()) transfers_.push_back(&command);
  if (defers()) {
    pending_.push_back(&command);
  } else {
    timeline_.issue(command, 0);
  }
}

bool Dispatcher::hasHostHazard(bool isUpload, const Buffer& buffer, const HostData& data, size_t dataOffset,
                               size_t bytes) const {
  return std::ranges::any_of(transfers_, [&](const Command* earlier) {
    if (&earlier->host.data() != &data) return false;
    const size_t begin = earlier->host.dataOffset(earlier->offset);
    if (begin >= dataOffset + bytes || dataOffset >= begin + earlier->bytes) return false;
    return earlier->kind == Command::Kind::Download || (!isUpload && earlier->buffers[0] != &buffer);
  });
}

void Dispatcher::flush() {
  if (pending_.empty()) return;
  Lanes* lanes = isConcurrent_ && lanes_ && pending_.size() > 1 ? &*lanes_ : nullptr;
  try {
    if (replays_) {
      replayer_.run(pending_, lanes);
    } else if (lanes != nullptr) {
      lanes->run(pending_);
    } else {
      timeline_.issue(*pending_.front(), 0);
    }
  } catch (...) {
    pending_.clear();
    throw;
  }
  pending_.clear();
}

std::optional<Fault> Dispatcher::finish() {
  flush();
  try {
    const std::optional<Fault> fault = queue_.finish();
    timeline_.report();
    reset();
    return fault;
  } catch (...) {
    reset();
    throw;
  }
}

void Dispatcher::reset() {
  used_ = 0;
  transfers_.clear();
  timeline_.discard();
}

}  // namespace tornado::runtime
