#include "simulator/driver/stream.h"

#include "simulator/driver/driver.h"

namespace tornado::sim {

bool Marker::reached() const { return stream == nullptr || stream->completed_ >= count; }

void Marker::reach() const {
  while (!reached()) stream->runNext();
}

Marker Stream::enqueue(std::function<void()> work, Marker after) {
  // A real queue blocks when it is full.
  constexpr size_t kMaxPending = 4096;
  if (pending_.size() == kMaxPending) runNext();

  Work added{std::move(work), {}};
  if (!after.reached()) added.after.push_back(std::move(after));
  if (kind_ != Kind::kNonBlocking) {
    const Kind orderedWith = kind_ == Kind::kLegacy ? Kind::kBlocking : Kind::kLegacy;
    for (const auto& other : context_.queues) {
      if (other->kind_ == orderedWith && !other->idle()) added.after.push_back(other->end());
    }
  }
  pending_.push_back(std::move(added));
  return end();
}

void Stream::runNext() {
  // Work waits only for work that is older, so this cannot come back to the same stream.
  const Work work = std::move(pending_.front());
  for (const Marker& marker : work.after) marker.reach();
  pending_.pop_front();
  ++completed_;
  if (context_.fault || !work.run) return;
  try {
    work.run();
  } catch (const Error& error) {
    context_.fault = error;
    report(error);
  }
}

void Stream::discard() {
  completed_ += pending_.size();
  pending_.clear();
}

}  // namespace tornado::sim
