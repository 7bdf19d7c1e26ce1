#include "backends/opencl/queue.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <utility>

#include "backends/opencl/buffer.h"
#include "backends/opencl/program.h"
#include "runtime/buffer_pool.h"
#include "runtime/fault_record.h"
#include "runtime/host_bytes.h"
#include "support/exit_delay.h"
#include "support/log.h"

namespace tornado::opencl {
namespace {

using runtime::BufferPool;
using runtime::FaultRecord;

constexpr size_t kLanes = 4;
// Host data that may move is copied through blocks of our own. With more than a few in flight, the host waits.
constexpr size_t kBlockBytes = size_t{4} << 20;
constexpr size_t kMostStagedBytes = 4 * kBlockBytes;
constexpr size_t kPoclsSmallGrid = 65535;
constexpr std::string_view kDownload = "copy from the device";

const Buffer& own(const runtime::Buffer& buffer) { return static_cast<const Buffer&>(buffer); }

class Queue final : public runtime::Queue {
 public:
  Queue(const runtime::Device& device, std::shared_ptr<Target> target) : device_(device), target_(std::move(target)) {
    lanes_.emplace_back(*target_);
  }
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() override { waitForLanes(); }

  runtime::Abilities abilities() const override { return {.lanes = kLanes, .hasClock = true}; }

  void upload(runtime::Buffer& buffer, runtime::HostData& data, size_t offset, size_t bytes) override {
    // The data may be the target of an earlier download, which has to arrive before it is read.
    if (std::ranges::any_of(blocks_, &Block::destination)) drain();
    transfer(data, offset, bytes, false, [&](size_t at, std::span<std::byte> host) {
      enqueue("copy to the device", api_.clEnqueueWriteBuffer, own(buffer).memory(), CL_FALSE,
              own(buffer).offset() + at, host.size(), host.data());
    });
  }

  void download(runtime::Buffer& buffer, runtime::HostData& data, size_t offset, size_t bytes) override {
    // The commands behind one that fails may still run, and this one would write to the user's own memory.
    const auto isNoDownload = [](const Command& command) { return command.action != kDownload; };
    if (data.stableAddress() != nullptr && std::ranges::any_of(std::span(commands_).subspan(checked_), isNoDownload)) {
      drain();
    }
    transfer(data, offset, bytes, true, [&](size_t at, std::span<std::byte> host) {
      enqueue(kDownload, api_.clEnqueueReadBuffer, own(buffer).memory(), CL_FALSE, own(buffer).offset() + at,
              host.size(), host.data());
    });
  }

  void clear(runtime::Buffer& buffer, size_t offset, size_t bytes) override {
    static constexpr cl_ulong kZeros = 0;
    if (bytes == 0) return;
    offset += own(buffer).offset();
    const size_t width = (offset | bytes) % sizeof kZeros == 0 ? sizeof kZeros : 1;
    enqueue("clear a buffer", api_.clEnqueueFillBuffer, own(buffer).memory(), &kZeros, width, offset, bytes);
  }

  bool canCopyFrom(const runtime::Buffer& from) const override {
    const auto* buffer = dynamic_cast<const Buffer*>(&from);
    return buffer != nullptr && &buffer->target() == target_.get();
  }

  void copy(runtime::Buffer& to, size_t toOffset, runtime::Buffer& from, size_t fromOffset, size_t bytes) override {
    enqueue("copy within the device", api_.clEnqueueCopyBuffer, own(from).memory(), own(to).memory(),
            own(from).offset() + fromOffset, own(to).offset() + toOffset, bytes);
  }

  runtime::LaunchShape prepare(const runtime::Launch& launch) override {
    const Program::Kernel& kernel = kernelOf(launch);
    const runtime::LaunchShape shape = chooseShape(kernel.traits, launch.extent, launch.grid, kernel.limits);
    if (kernel.traits.mapping == ir::Mapping::Loops && launch.grid != nullptr && launch.grid->local) {
      const auto objection = objectionToBlock(*launch.grid->local, kernel.limits);
      if (objection && !kernel.hasWarned.exchange(true))
        warn("Kernel {} runs with the default local size: {}", kernel.traits.name, *objection);
    }
    return shape;
  }

  runtime::LaunchShape launch(const runtime::Launch& launch) override {
    const runtime::LaunchShape shape = prepare(launch);
    if (std::ranges::min(shape.groups) > 0) {
      const Program::Kernel& kernel = kernelOf(launch);
      kernel.spilled.empty() ? start(kernel, launch, shape) : startWithSpills(kernel, launch, shape);
    }
    ++launches_;
    return shape;
  }

  void useStream(void* stream) override {
    if (stream != nullptr)
      fail(ErrorKind::InvalidArgument, "{} is an OpenCL device, and has no CUDA streams", target_->info.name);
  }

  void useLane(size_t lane) override {
    while (lanes_.size() <= lane) lanes_.emplace_back(*target_);
    lane_ = lane;
  }

  runtime::Event mark(bool timed) override {
    enqueue("mark a point in a queue", api_.clEnqueueMarkerWithWaitList);
    // Another queue may wait only for an event that has been flushed.
    if (!timed) flush();
    return commands_.size() - 1;
  }

  void waitFor(runtime::Event event) override {
    cl_event awaited = commands_[event].event.get();
    check(api_.clEnqueueBarrierWithWaitList(lane().queue.get(), 1, &awaited, nullptr), "make a queue wait for another");
  }

  int64_t nanosBetween(runtime::Event first, runtime::Event second) override {
    const auto time = [&](runtime::Event event) {
      return query<cl_long>(api_.clGetEventProfilingInfo, finished_[event].event.get(), CL_PROFILING_COMMAND_END);
    };
    return time(second) - time(first);
  }

  std::optional<runtime::Fault> finish() override {
    try {
      for (lane_ = 0; lane_ < lanes_.size(); ++lane_) {
        if (!std::exchange(lane().mayHaveFault, false)) continue;
        enqueue("read the record of faults", api_.clEnqueueReadBuffer, lane().faults.get(), CL_FALSE, 0,
                sizeof(FaultRecord), &faults_[lane_]);
      }
      drain();
    } catch (...) {
      waitForLanes();
      for (Lane& lane : lanes_) lane.faults.reset();
      reset();
      throw;
    }
    return reset();
  }

 private:
  struct Lane {
    explicit Lane(Target& target)
        : queue(create(target.api.clReleaseCommandQueue, "create a queue", target.api.clCreateCommandQueue,
                       target.context(), target.device, CL_QUEUE_PROFILING_ENABLE)) {}

    Owned<cl_command_queue> queue;
    Owned<cl_mem> faults{nullptr, nullptr};  // made when a kernel needs it, and again after each fault
    bool mayHaveFault = false;
    std::unique_ptr<Buffer> spills;  // which its launches use in turn, until the next finish()
  };

  struct Command {
    Owned<cl_event> event;
    std::string_view action;
  };

  struct Block {
    std::unique_ptr<std::byte[]> storage;
    size_t bytes = 0;
    runtime::HostData* destination = nullptr;  // of a download
    size_t offset = 0;
  };

  static const Program::Kernel& kernelOf(const runtime::Launch& launch) {
    return static_cast<const Program&>(*launch.program).kernel(launch.kernel);
  }

  Lane& lane() { return lanes_[lane_]; }
  void flush() { check(api_.clFlush(lane().queue.get()), "start the device's work"); }

  // `action` is a literal. A driver may put off allocating a buffer until a command first uses it.
  template <typename Function, typename... Arguments>
  void enqueue(std::string_view action, Function function, Arguments... arguments) {
    cl_event event = nullptr;
    BufferPool::withRoom(device_,
                         [&] { check(function(lane().queue.get(), arguments..., 0, nullptr, &event), action); });
    commands_.push_back({{event, api_.clReleaseEvent}, action});
  }

  template <typename Copy>
  void transfer(runtime::HostData& data, size_t offset, size_t bytes, bool isDownload, const Copy& copy) {
    if (std::byte* host = data.stableAddress(); host != nullptr && bytes != 0)
      return copy(offset, {host + offset, bytes});
    for (const size_t end = offset + bytes; offset < end; offset += kBlockBytes) {
      if (stagedBytes_ >= kMostStagedBytes) drain();
      const size_t size = std::min(kBlockBytes, end - offset);
      Block& block = blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size), size, nullptr, offset);
      stagedBytes_ += size;
      if (!isDownload) data.read(offset, {block.storage.get(), size});
      copy(offset, {block.storage.get(), size});
      if (isDownload) block.destination = &data;
      if (size == kBlockBytes) flush();
    }
  }

  void startWithSpills(const Program::Kernel& kernel, const runtime::Launch& launch,
                       const runtime::LaunchShape& shape) {
    SpilledArguments::Contents contents = kernel.spilled.contentsFor(launch);
    std::unique_ptr<Buffer>& spills = lane().spills;
    // OpenCL keeps a buffer that is released for as long as commands use it.
    if (!spills || spills->bytes() < contents.bytes) {
      spills = BufferPool::withRoom(device_, [&] { return std::make_unique<Buffer>(target_, contents.bytes); });
    }
    runtime::HostBytes table(std::as_writable_bytes(std::span(contents.table)));
    upload(*spills, table, 0, table.bytes());
    for (const auto& [buffer, offset, isWritten] : contents.copies) copy(*spills, offset, *buffer, 0, buffer->bytes());
    start(kernel, launch, shape);
    for (const auto& [buffer, offset, isWritten] : contents.copies) {
      if (isWritten) copy(*buffer, 0, *spills, offset, buffer->bytes());
    }
  }

  void start(const Program::Kernel& kernel, const runtime::Launch& launch, const runtime::LaunchShape& shape) {
    const std::scoped_lock lock(kernel.mutex);
    cl_uint position = 0;
    const auto pass = [&](size_t bytes, const void* value) {
      check(api_.clSetKernelArg(kernel.handle.get(), position++, bytes, value), "give a kernel an argument");
    };
    for (const auto& [kind, index, bytes] : kernel.parameters) {
      using enum Program::Parameter::Kind;
      cl_mem memory = kind == Buffer ? own(*launch.buffers[index]).memory() : nullptr;
      // The bytes of a narrow value come first in its word.
      pass(bytes, kind == Local    ? nullptr
                  : kind == Scalar ? static_cast<const void*>(&launch.scalars[index])
                                   : static_cast<const void*>(&memory));
    }
    if (!kernel.spilled.empty()) {
      cl_mem spills = lane().spills->memory();
      pass(sizeof(cl_mem), static_cast<const void*>(&spills));
    }
    if (kernel.canFault) {
      cl_mem record = faultRecord();
      const cl_uint number = launches_ + 1;
      pass(sizeof(cl_mem), static_cast<const void*>(&record));
      pass(sizeof number, &number);
    }
    std::array<size_t, 3> global{};
    std::array<size_t, 3> local{};
    for (size_t axis = 0; axis < 3; ++axis) {
      local[axis] = shape.groupSize[axis];
      global[axis] = local[axis] * shape.groups[axis];
    }
    // PoCL compiles a kernel again for each new shape, on a thread of its own, when the launch comes up.
    const bool mayCompile =
        target_->isPocl() && kernel.shapesRun.emplace(local, std::ranges::max(global) < kPoclsSmallGrid).second;
    std::optional<ExitDelay> delay;
    if (mayCompile) delay.emplace();
    try {
      enqueue("run a kernel", api_.clEnqueueNDRangeKernel, kernel.handle.get(), 3, nullptr, global.data(),
              local.data());
    } catch (const Error& error) {
      fail(error.kind(), "{}. It is {}, as {} groups of {} threads on {}", error.what(), kernel.traits.name,
           fmt::join(shape.groups, " x "), fmt::join(local, " x "), target_->info.name);
    }
    // So that it runs while the host goes on, perhaps to another device.
    flush();
    if (mayCompile) check(api_.clFinish(lane().queue.get()), "finish the device's work");
  }

  cl_mem faultRecord() {
    if (!lane().faults) {
      FaultRecord none;
      lane().faults = BufferPool::withRoom(device_, [&] {
        return create(api_.clReleaseMemObject, "allocate a record of faults", api_.clCreateBuffer, target_->context(),
                      CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof none, &none);
      });
    }
    lane().mayHaveFault = true;
    return lane().faults.get();
  }

  cl_int waitForLanes() {
    cl_int status = CL_SUCCESS;
    for (const Lane& lane : lanes_) status = std::min(status, api_.clFinish(lane.queue.get()));
    return status;
  }

  // Waits, and hands the downloads to the host.
  void drain() {
    check(waitForLanes(), "finish the device's work");
    // Only its event tells of a command that failed.
    for (; checked_ < commands_.size(); ++checked_) {
      const auto& [event, action] = commands_[checked_];
      const auto status = query<cl_int>(api_.clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
      // Too late to try again, but the next execution should find room.
      if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE) BufferPool::emptyAll(device_);
      check(std::min(status, CL_SUCCESS), action);
    }
    stagedBytes_ = 0;
    for (const Block& block : std::exchange(blocks_, {})) {
      if (block.destination != nullptr) block.destination->write(block.offset, {block.storage.get(), block.bytes});
    }
  }

  // The lanes are idle.
  std::optional<runtime::Fault> reset() {
    for (size_t i = 0; i < lanes_.size(); ++i) {
      if (faults_[i].launch != 0) lanes_[i].faults.reset();
      lanes_[i].mayHaveFault = false;
      lanes_[i].spills.reset();
    }
    finished_.swap(commands_);
    commands_.clear();
    blocks_.clear();
    lane_ = launches_ = checked_ = stagedBytes_ = 0;
    return runtime::takeFirstFault(faults_);
  }

  const runtime::Device& device_;
  std::shared_ptr<Target> target_;
  const Api& api_ = target_->api;
  std::deque<Lane> lanes_;  // made when first used
  size_t lane_ = 0;
  std::array<FaultRecord, kLanes> faults_;
  std::vector<Command> commands_;  // since the last finish()
  std::vector<Command> finished_;  // before it
  size_t checked_ = 0;             // how many of the commands are known to have succeeded
  size_t launches_ = 0;
  std::vector<Block> blocks_;
  size_t stagedBytes_ = 0;
};

}  // namespace

std::unique_ptr<runtime::Queue> createQueue(const runtime::Device& device, std::shared_ptr<Target> target) {
  return std::make_unique<Queue>(device, std::move(target));
}

}  // namespace tornado::opencl
