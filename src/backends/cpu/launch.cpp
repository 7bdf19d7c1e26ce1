#include "backends/cpu/launch.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

#include "backends/cpu/thread_pool.h"
#include "support/error.h"

namespace tornado::cpu {
namespace {

using runtime::Extent;
using Clock = std::chrono::steady_clock;

// A piece that is shorter than this is not worth another thread's attention.
constexpr double kLeastPieceNanoseconds = 10'000;
// Enough to even out iterations of unequal cost.
constexpr int kMostPiecesPerThread = 16;

// Such a launch is never divided up, and reading the clock would add much to it.
constexpr double kTinyNanoseconds = 5000;

// One tiny launch in eight is still timed, in case the kernel has become slow.
bool isUntimed(const Kernel& kernel) { return kernel.tinyLaunches.fetch_add(1, std::memory_order_relaxed) % 8 != 0; }

int64_t divideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }
double volume(const Extent& extent) { return static_cast<double>(extent[0]) * extent[1] * extent[2]; }

// Cuts a box into about `wanted` pieces, along the outer dimensions first so that rows stay whole.
class Partition {
 public:
  Partition(const Extent& extent, int64_t wanted, int rowMultiple) : extent_(extent) {
    for (int dimension = 2; dimension >= 0; --dimension) {
      const int multiple = dimension == 0 ? rowMultiple : 1;
      size_[dimension] = divideUp(divideUp(extent[dimension], wanted), multiple) * multiple;
      count_[dimension] = divideUp(extent[dimension], size_[dimension]);
      wanted = std::max<int64_t>(wanted / count_[dimension], 1);
    }
  }

  size_t pieces() const { return count_[0] * count_[1] * count_[2]; }

  struct Box {
    std::array<int32_t, 3> begin;
    std::array<int32_t, 3> end;
  };

  // With `open`, the last pieces have no end: the kernel knows its loops' counts, of which the extent may be a guess.
  Box piece(size_t index, bool open) const {
    Box box{};
    for (int dimension = 0; dimension < 3; ++dimension) {
      const int64_t begin = static_cast<int64_t>(index % count_[dimension]) * size_[dimension];
      const int64_t end = begin + size_[dimension];
      box.begin[dimension] = begin;
      box.end[dimension] = end < extent_[dimension] ? end : open ? INT32_MAX : extent_[dimension];
      index /= count_[dimension];
    }
    return box;
  }

 private:
  Extent extent_;
  Extent size_{};
  Extent count_{};
};

class Execution {
 public:
  Execution(const Kernel& kernel, const codegen::llvm::Work& work) : kernel_(kernel), work_(work) {}

  void runPiece(const Partition::Box& box) {
    if (followsFault(box.begin)) return;
    Worker& worker = Worker::ofThisThread();
    worker.start(kernel_, work_);
    if (kernel_.mapping == ir::Mapping::Loops) {
      runLoops(worker, box);
    } else {
      worker.runGroups(box.begin, box.end);
    }
    if (const std::optional<PlacedFault> fault = worker.finish()) record(*fault);
  }

  void runAndTime(const Partition::Box& box) {
    const Clock::time_point start = Clock::now();
    runPiece(box);
    nanoseconds_ += std::chrono::nanoseconds(Clock::now() - start).count();
  }

  int64_t nanoseconds() const { return nanoseconds_; }
  std::optional<runtime::Fault> fault() const { return earliest_ ? std::optional(earliest_->fault) : std::nullopt; }

 private:
  // What neighbouring iterations gather is mostly close together in any direction, so narrow strips reuse more of it.
  void runLoops(Worker& worker, Partition::Box box) const {
    constexpr int kStripWidth = 64;
    const int end = box.end[0];
    while (kernel_.runsInStrips && std::min(end, work_.groupCount[0]) - box.begin[0] > kStripWidth) {
      box.end[0] = box.begin[0] + kStripWidth;
      worker.runRange(box.begin, box.end);
      box.begin[0] = std::exchange(box.end[0], end);
    }
    worker.runRange(box.begin, box.end);
  }

  bool followsFault(const std::array<int32_t, 3>& group) {
    if (!faulted_) return false;
    const auto first = [&](int dimension) { return group[dimension] * work_.groupSize[dimension]; };
    const std::lock_guard lock(mutex_);
    return earliest_->position < Position{first(2), first(1), first(0)};
  }

  void record(const PlacedFault& fault) {
    const std::lock_guard lock(mutex_);
    if (!earliest_ || fault.position < earliest_->position) earliest_ = fault;
    faulted_ = true;
  }

  const Kernel& kernel_;
  const codegen::llvm::Work& work_;
  std::atomic<int64_t> nanoseconds_ = 0;
  std::atomic<bool> faulted_ = false;
  std::mutex mutex_;
  std::optional<PlacedFault> earliest_;
};

}  // namespace

runtime::LaunchShape shapeOf(const Kernel& kernel, const runtime::Launch& launch) {
  runtime::LaunchShape shape;
  if (kernel.mapping == ir::Mapping::Loops) {
    std::copy_n(launch.extent.begin(), kernel.dimensions, shape.groups.begin());
  } else if (kernel.mapping == ir::Mapping::FixedGroups) {
    shape.groups[0] = launch.extent[0];
    shape.groupSize[0] = kernel.groupSize;
  } else {
    shape.groupSize = *launch.grid->local;
    if (std::ranges::min(shape.groupSize) < 1 || volume(shape.groupSize) > kMaxGroupThreads) {
      fail(ErrorKind::InvalidArgument, "The local work size is {}, but a group has from 1 to {} threads.",
           fmt::join(shape.groupSize, " x "), kMaxGroupThreads);
    }
    for (int i = 0; i < 3; ++i) shape.groups[i] = divideUp(launch.grid->global[i], shape.groupSize[i]);
  }
  for (int i = 0; i < 3; ++i) {
    if (shape.groups[i] > INT32_MAX || shape.groups[i] * shape.groupSize[i] - 1 > INT32_MAX) {
      fail(ErrorKind::InvalidArgument, "A launch of {} groups of {} threads has ids that do not fit in an int.",
           fmt::join(shape.groups, " x "), fmt::join(shape.groupSize, " x "));
    }
  }
  return shape;
}

std::optional<runtime::Fault> run(const Kernel& kernel, const runtime::LaunchShape& shape,
                                  std::span<std::byte* const> buffers, std::span<const ir::Bits> scalars) {
  if (std::ranges::min(shape.groups) < 1) return std::nullopt;
  codegen::llvm::Work work{buffers.data(), scalars.data()};
  std::ranges::copy(shape.groups, work.groupCount.begin());
  std::ranges::copy(shape.groupSize, work.groupSize.begin());

  ThreadPool& pool = ThreadPool::standard();
  const double threads = volume(shape.groups) * volume(shape.groupSize);
  const double cost = kernel.nanosecondsPerThread;
  const bool loops = kernel.mapping == ir::Mapping::Loops;
  Execution execution(kernel, work);
  if (cost > 0 && cost * threads < kTinyNanoseconds && isUntimed(kernel)) {
    execution.runPiece({{}, loops ? std::array{INT32_MAX, INT32_MAX, INT32_MAX} : work.groupCount});
    return execution.fault();
  }

  const double mostPieces = pool.threads() * kMostPiecesPerThread;
  const double pieces = cost > 0 ? std::clamp(cost * threads / kLeastPieceNanoseconds, 1.0, mostPieces) : mostPieces;
  // Whole vectors, unless that would leave threads without work.
  const int rowMultiple = loops ? static_cast<int>(std::clamp<double>(threads / pool.threads(), 1, kernel.lanes)) : 1;
  const Partition partition(shape.groups, static_cast<int64_t>(pieces), rowMultiple);
  pool.run(partition.pieces(), [&](size_t index) { execution.runAndTime(partition.piece(index, loops)); });
  // The estimate falls only by halves: a launch that is wrongly kept on one thread loses more than one wrongly shared.
  kernel.nanosecondsPerThread = std::max(static_cast<double>(execution.nanoseconds()) / threads, cost / 2);
  return execution.fault();
}

}  // namespace tornado::cpu
