#include "backends/cpu/worker.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace tornado::cpu {

Worker& Worker::ofThisThread() {
  thread_local const auto worker = std::make_unique<Worker>();
  return *worker;
}

void Worker::start(const Kernel& kernel, const Work& launch) {
  constexpr size_t kCacheLine = 64;
  static_cast<Work&>(*this) = launch;
  fault = onFault;
  barrier = onBarrier;
  exchange = onExchange;
  shift = onShift;
  kernel_ = &kernel;
  earliest_.reset();
  size_t space = std::max(kernel.sharedBytes + kCacheLine, sharedMemory_.size());
  sharedMemory_.resize(space);
  void* memory = sharedMemory_.data();
  shared = static_cast<std::byte*>(std::align(kCacheLine, kernel.sharedBytes, memory, space));
  if (kernel.synchronizes) {
    divideGroup();
  } else {
    strands_.assign(1, {});
  }
  stacks_.reserve(strands_.size(), kernel.stackBytes);
}

std::optional<PlacedFault> Worker::finish() {
  constexpr size_t kMostKeptBytes = 128 << 20;
  if (strands_.size() * kernel_->stackBytes > kMostKeptBytes) stacks_.release();
  return earliest_;
}

void Worker::divideGroup() {
  strands_.clear();
  int thread = 0;
  for (int z = 0; z < groupSize[2]; ++z) {
    for (int y = 0; y < groupSize[1]; ++y) {
      for (int x = 0; x < groupSize[0];) {
        const int lanes = std::min({kernel_->lanes, groupSize[0] - x, kWarpSize - thread % kWarpSize});
        strands_.push_back({{x, y, z}, thread, lanes});
        x += lanes;
        thread += lanes;
      }
    }
  }
}

void Worker::forEachGroup(const auto& run) {
  for (int z = groupsBegin_[2]; z < groupsEnd_[2]; ++z) {
    for (int y = groupsBegin_[1]; y < groupsEnd_[1]; ++y) {
      for (int x = groupsBegin_[0]; x < groupsEnd_[0]; ++x) {
        groupId = {x, y, z};
        firstFault = INT32_MAX;
        run();
      }
    }
  }
}

void Worker::runGroups(const std::array<int32_t, 3>& from, const std::array<int32_t, 3>& to) {
  groupsBegin_ = from;
  groupsEnd_ = to;
  // Where threads never wait, one strand runs all the groups.
  if (!kernel_->synchronizes) return runRange({}, groupSize);
  forEachGroup([&] { runRange({}, groupSize); });
}

void Worker::runRange(const std::array<int32_t, 3>& from, const std::array<int32_t, 3>& to) {
  begin = from;
  end = to;
  firstFault = INT32_MAX;
  for (size_t i = 0; i < strands_.size(); ++i) {
    strands_[i].state = Strand::State::Ready;
    strands_[i].fiber.prepare(stacks_.top(i), strandMain, this);
  }
  running_ = strands_.data();
  caller_.switchTo(running_->fiber);
}

void Worker::strandMain(void* worker) {
  Worker& self = *static_cast<Worker*>(worker);
  if (self.kernel_->synchronizes) {
    // The kernel reads these before it first waits.
    self.begin = self.running_->localId;
    self.end[0] = self.begin[0] + self.running_->lanes;
  }
  const auto call = [&] { self.kernel_->function(&self); };
  if (self.kernel_->synchronizes || self.kernel_->mapping == ir::Mapping::Loops) {
    call();
  } else {
    self.forEachGroup(call);
  }
  self.yield(Strand::State::Ended);
}

// Goes straight to the next strand. As that mostly waits at the same place, the processor predicts the returns.
void Worker::yield(Strand::State state) {
  Strand* self = running_;
  self->state = state;
  running_ = nextStrand();
  if (running_ != self) self->fiber.switchTo(running_ ? running_->fiber : caller_);
}

Worker::Strand* Worker::nextStrand() {
  const auto firstReady = [&](Strand* from) -> Strand* {
    for (Strand* strand = from; strand != std::to_address(strands_.end()); ++strand) {
      if (strand->state == Strand::State::Ready) return strand;
    }
    return nullptr;
  };
  if (Strand* next = firstReady(running_ + 1)) return next;
  ++round_;
  if (Strand* next = firstReady(strands_.data())) return next;
  if (firstFault != INT32_MAX) return nullptr;
  for (Strand& strand : strands_) {
    if (strand.state == Strand::State::AtBarrier) strand.state = Strand::State::Ready;
  }
  return firstReady(strands_.data());
}

void Worker::onFault(Work* work, int site, int first, int second, int x, int y, int z) {
  Worker& self = *static_cast<Worker*>(work);
  if (self.kernel_->mapping != ir::Mapping::Loops) {
    const auto& size = self.groupSize;
    self.firstFault = std::min(self.firstFault, (z % size[2] * size[1] + y % size[1]) * size[0] + x % size[0]);
  }
  const Position position{z, y, x};
  if (!self.earliest_ || position < self.earliest_->position) self.earliest_ = {position, {0, site, first, second}};
}

void Worker::onBarrier(Work* work) { static_cast<Worker*>(work)->yield(Strand::State::AtBarrier); }

// Gives the values of the whole warp.
const std::byte* Worker::shareWithWarp(const void* values, int bytesEach) {
  const Strand& strand = *running_;
  if (strand.lanes == kWarpSize) return static_cast<const std::byte*>(values);
  std::byte* warp = exchanged_[round_ % 2][strand.thread / kWarpSize].data();
  std::memcpy(warp + strand.thread % kWarpSize * bytesEach, values, strand.lanes * bytesEach);
  yield(Strand::State::Ready);
  return warp;
}

void Worker::onExchange(Work* work, void* values, int bytesEach) {
  std::memmove(values, static_cast<Worker*>(work)->shareWithWarp(values, bytesEach), kWarpSize * bytesEach);
}

void Worker::onShift(Work* work, void* values, int bytesEach, int distance) {
  Worker& self = *static_cast<Worker*>(work);
  const std::byte* warp = self.shareWithWarp(values, bytesEach);
  const int source = self.running_->thread % kWarpSize + distance;
  const int count = std::min(self.running_->lanes, kWarpSize - source);
  if (count > 0) std::memmove(values, warp + source * bytesEach, count * bytesEach);
}

}  // namespace tornado::cpu
