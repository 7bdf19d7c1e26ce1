// A plan's queue on one device. It decides how work reaches the device: at once, spread over lanes, or as a replayed
// recording. It remembers whose launches are in flight, so that a fault leads back to its task.
//
// Nothing that could show runs after a fault. A kernel that heeds faults sees to that itself; before any other launch,
// a download or a copy, the host waits for the launches that can fault.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/backends.h"
#include "runtime/buffer_pool.h"
#include "runtime/device.h"
#include "runtime/graph.h"
#include "runtime/profiler.h"

namespace tornado::runtime {

class Dispatcher;

class DeviceQueue {
 public:
  // With the default options, and no profiler.
  DeviceQueue(DeviceId id, Device& device);
  // The options and the profiler outlive the queue. The options may change while it is idle.
  DeviceQueue(DeviceId id, Device& device, const Options& options, Profiler* profiler);
  ~DeviceQueue();

  DeviceId id() const { return id_; }
  Device& device() const { return device_; }
  bool isProfiled() const { return profiler_ != nullptr && profiler_->isOn(); }

  // From the queue's pool, so with any contents.
  PooledBuffer allocate(size_t bytes) { return pool_.borrow(bytes); }
  // Frees what the queue keeps for reuse.
  void releaseIdleMemory();

  // Lets copies run beside kernels, whatever the options say. Only while idle.
  void setOverlapping(bool overlapping) { overlapping_ = overlapping; }

  // For a queue with no profiler. Each finish() then adds the time that its kernels took, by the device's clock.
  void addKernelTimesTo(int64_t* nanos);

  // As Queue has it.
  void useStream(void* stream) { queue_->useStream(stream); }

  // Gives the work that is queued meanwhile to a task, for the profiler and for Nsight.
  class TaskScope {
   public:
    // `name` outlives the next finish(). `compilation` is what has not been reported yet.
    TaskScope(DeviceQueue& queue, const std::string& name, const TaskCode& code, const CompileTimes& compilation = {});
    ~TaskScope();
    TaskScope(const TaskScope&) = delete;
    TaskScope& operator=(const TaskScope&) = delete;

   private:
    DeviceQueue& queue_;
  };

  // The effect is that of running the work in order. It may not even start before flush() or finish(), and buffers,
  // data and programs outlive the next finish(). Any of these may finish earlier work, and so throw its fault.
  void upload(Buffer& buffer, HostData& data, size_t offset, size_t bytes) {
    upload(buffer, offset, data, offset, bytes);
  }
  void download(Buffer& buffer, HostData& data, size_t offset, size_t bytes) {
    download(buffer, offset, data, offset, bytes);
  }
  void upload(Buffer& buffer, size_t offset, HostData& data, size_t dataOffset, size_t bytes);
  void download(Buffer& buffer, size_t offset, HostData& data, size_t dataOffset, size_t bytes);
  void clear(Buffer& buffer, size_t offset, size_t bytes);
  // `from` belongs to `source`, and the ranges do not overlap. If that is another queue, both are idle on return.
  void copy(Buffer& to, size_t toOffset, DeviceQueue& source, Buffer& from, size_t fromOffset, size_t bytes);
  // `code` outlives the next finish(). `surplusOf` is the user's grid, if its last groups reach beyond it.
  LaunchShape launch(const Launch& launch, TaskCode& code, const Grid* surplusOf);

  // Numbers the launches from now on, for takeFaultedStep().
  void beginStep(uint64_t step) { step_ = step; }
  // Waits and throws KernelFault, if a launch in flight can fault.
  void checkForFault() {
    if (mayHaveFault_) finish();
  }
  bool mayHaveFault() const { return mayHaveFault_; }
  // For a launch that heeds faults.
  Buffer& faultFlag();

  // Starts all the work.
  void flush();
  // These wait for all the work, and throw KernelFault if a launch had one. read() fills `into` even then.
  void finish();
  void read(Buffer& buffer, size_t offset, std::span<std::byte> into);
  void write(Buffer& buffer, std::span<std::byte> from, size_t offset = 0);

  // Waits for the work and ignores what went wrong with it.
  void abandon() noexcept;
  // Each of these tells of what has happened since it was last called.
  std::optional<uint64_t> takeFaultedStep() { return std::exchange(faultedStep_, std::nullopt); }
  // Whether work that had been accepted may not have been done, other than because of a fault.
  bool takeLostWork() { return std::exchange(hasLostWork_, false); }

 private:
  struct InFlight {
    TaskCode* code = nullptr;
    std::optional<Grid> surplusOf;
    uint64_t step = 0;
  };

  template <typename Work>
  auto notingLoss(const Work& work);
  template <typename Enqueue>
  void complete(const Enqueue& enqueue);
  void transfer(bool isUpload, Buffer& buffer, size_t offset, HostData& data, size_t dataOffset, size_t bytes);
  void copyThroughHost(Buffer& to, size_t toOffset, DeviceQueue& source, Buffer& from, size_t fromOffset, size_t bytes);
  Dispatcher& beginWork();

  DeviceId id_;
  Device& device_;
  const Options& options_;
  Profiler* profiler_;
  BufferPool pool_;
  std::unique_ptr<Buffer> faultFlag_;  // outlives the queue's work
  std::unique_ptr<Queue> queue_;
  Abilities abilities_;
  std::unique_ptr<Dispatcher> dispatcher_;
  std::vector<InFlight> launches_;
  std::string_view task_;
  bool overlapping_ = false;
  bool busy_ = false;
  bool mayHaveFault_ = false;
  bool mayHaveUnflaggedFault_ = false;
  bool faultFlagIsClear_ = false;
  bool hasLostWork_ = false;
  uint64_t step_ = 0;
  std::optional<uint64_t> faultedStep_;
};

}  // namespace tornado::runtime
