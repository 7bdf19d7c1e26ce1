// A queue's events, which are made once and used again after each finish().
#pragma once

#include <array>
#include <deque>
#include <memory>

#include "backends/cuda/context.h"
#include "runtime/device.h"

namespace tornado::cuda {

class Events {
 public:
  explicit Events(std::shared_ptr<Context> context) : context_(std::move(context)) {}

  // The context must be current. An event that is not timed costs the GPU less.
  runtime::Event record(CUstream stream, bool timed) {
    const Driver& driver = context_->driver();
    const unsigned kind = timed ? 1 : 0;
    Pool& pool = pools_[kind];
    if (pool.used == pool.events.size()) pool.events.emplace_back(context_);
    OwnedEvent& event = pool.events[pool.used];
    if (event.get() == nullptr) {
      const unsigned flags = timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING;
      driver.check(event.create([&](CUevent* made) { return driver.eventCreate(made, flags); }), "create an event");
    }
    driver.check(driver.eventRecord(event.get(), stream), "record an event");
    return 2 * pool.used++ + kind;
  }

  CUevent operator[](runtime::Event event) const { return pools_[event % 2].events[event / 2].get(); }

  void recycle() {
    for (Pool& pool : pools_) pool.used = 0;
  }

 private:
  struct Pool {
    std::deque<OwnedEvent> events;
    uint32_t used = 0;
  };

  std::shared_ptr<Context> context_;
  std::array<Pool, 2> pools_;
};

}  // namespace tornado::cuda
