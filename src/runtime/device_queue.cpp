#include "runtime/device_queue.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/dispatcher.h"
#include "runtime/host_bytes.h"
#include "runtime/kernel_fault.h"
#include "runtime/pinning.h"
#include "runtime/tool_ranges.h"

namespace tornado::runtime {
namespace {

// A host program can loop around its launches without end; this bounds our list, and the delay of a fault.
constexpr size_t kMaxLaunchesInFlight = 1024;
// A download to pageable memory makes the host wait, which costs more than copying this much again.
constexpr size_t kSmallDownloadBytes = 64 << 10;
constexpr size_t kRelayBytes = 16 << 20;

std::string surplusRemark(const Grid& grid) {
  return fmt::format(
      "the global size [{}] is not a multiple of the local size [{}], so threads beyond it run too; test the global "
      "index in the kernel",
      fmt::join(grid.global, ", "), fmt::join(*grid.local, ", "));
}

const Options& defaultOptions() {
  static const Options options;
  return options;
}

void checkRange(size_t offset, size_t bytes, size_t size) {
  if (offset > size || bytes > size - offset) {
    fail(ErrorKind::InvalidArgument, "{} bytes at offset {} do not lie within an array of {} bytes", bytes, offset,
         size);
  }
}

}  // namespace

DeviceQueue::DeviceQueue(DeviceId id, Device& device) : DeviceQueue(id, device, defaultOptions(), nullptr) {}

DeviceQueue::DeviceQueue(DeviceId id, Device& device, const Options& options, Profiler* profiler)
    : id_(id),
      device_(device),
      options_(options),
      profiler_(profiler),
      pool_(device),
      queue_(device.createQueue()),
      abilities_(queue_->abilities()),
      dispatcher_(std::make_unique<Dispatcher>(*queue_, id, profiler)) {}

DeviceQueue::~DeviceQueue() = default;

void DeviceQueue::addKernelTimesTo(int64_t* nanos) { dispatcher_->timeline().addKernelTimesTo(nanos); }

void DeviceQueue::releaseIdleMemory() {
  dispatcher_->forgetRecordings();
  faultFlag_.reset();
  faultFlagIsClear_ = false;
  pool_.empty();
}

Buffer& DeviceQueue::faultFlag() {
  if (!faultFlag_) faultFlag_ = BufferPool::allocate(device_, sizeof(int32_t));
  if (!faultFlagIsClear_) {
    // At once, so that it is in no recording. No launch in flight has the flag.
    beginWork();
    queue_->clear(*faultFlag_, 0, sizeof(int32_t));
    faultFlagIsClear_ = true;
  }
  return *faultFlag_;
}

DeviceQueue::TaskScope::TaskScope(DeviceQueue& queue, const std::string& name, const TaskCode& code,
                                  const CompileTimes& compilation)
    : queue_(queue) {
  if (queue.isProfiled()) {
    queue.profiler_->addTask(name, code.module.entry.name, queue.id_, compilation, code.implementation);
  }
  queue.task_ = name;
  beginToolRange(name);
}

DeviceQueue::TaskScope::~TaskScope() {
  endToolRange();
  queue_.task_ = {};
}

template <typename Work>
auto DeviceQueue::notingLoss(const Work& work) {
  try {
    return work();
  } catch (...) {
    hasLostWork_ = true;
    faultFlagIsClear_ = false;
    throw;
  }
}

Dispatcher& DeviceQueue::beginWork() {
  // A recording would keep the copies from running beside its kernels.
  if (!busy_) dispatcher_->choose(options_.cudaGraph && !overlapping_, options_.concurrentTasks || overlapping_);
  busy_ = true;
  return *dispatcher_;
}

void DeviceQueue::upload(Buffer& buffer, size_t offset, HostData& data, size_t dataOffset, size_t bytes) {
  transfer(true, buffer, offset, data, dataOffset, bytes);
}

void DeviceQueue::download(Buffer& buffer, size_t offset, HostData& data, size_t dataOffset, size_t bytes) {
  checkForFault();
  transfer(false, buffer, offset, data, dataOffset, bytes);
}

void DeviceQueue::transfer(bool isUpload, Buffer& buffer, size_t offset, HostData& data, size_t dataOffset,
                           size_t bytes) {
  if (bytes == 0) return;
  checkRange(offset, bytes, buffer.bytes());
  checkRange(dataOffset, bytes, data.bytes());
  if (dispatcher_->hasHostHazard(isUpload, buffer, data, dataOffset, bytes)) finish();
  bool staged = false;
  if (abilities_.pinsMemory) {
    const bool pinned = options_.hostPinning && pinForTransfer(device_, data, bytes, overlapping_);
    staged = !pinned && (options_.stagedTransfers || (!isUpload && bytes <= kSmallDownloadBytes));
  }
  Command& command = beginWork().newCommand(isUpload ? Command::Kind::Upload : Command::Kind::Download, task_);
  command.buffers = {&buffer};
  command.readOnly = isUpload ? 0 : 1;
  command.offset = offset;
  command.bytes = bytes;
  command.host = HostWindow(data, dataOffset, offset, staged);
  notingLoss([&] { dispatcher_->submit(command); });
}

void DeviceQueue::clear(Buffer& buffer, size_t offset, size_t bytes) {
  if (bytes == 0) return;
  Command& command = beginWork().newCommand(Command::Kind::Clear, task_);
  command.buffers = {&buffer};
  command.offset = offset;
  command.bytes = bytes;
  dispatcher_->submit(command);
}

void DeviceQueue::copy(Buffer& to, size_t toOffset, DeviceQueue& source, Buffer& from, size_t fromOffset,
                       size_t bytes) {
  if (bytes == 0) return;
  checkRange(toOffset, bytes, to.bytes());
  checkRange(fromOffset, bytes, from.bytes());
  checkForFault();
  if (!queue_->canCopyFrom(from)) return copyThroughHost(to, toOffset, source, from, fromOffset, bytes);
  if (&source != this) {
    source.finish();
    finish();
    // Only work within the device can be recorded.
    dispatcher_->choose(false, false);
    busy_ = true;
  }
  Command& command = beginWork().newCommand(Command::Kind::Copy, task_);
  command.buffers = {&to, &from};
  command.readOnly = 0b10;
  command.offset = toOffset;
  command.sourceOffset = fromOffset;
  command.bytes = bytes;
  dispatcher_->submit(command);
  if (&source != this) finish();
}

void DeviceQueue::copyThroughHost(Buffer& to, size_t toOffset, DeviceQueue& source, Buffer& from, size_t fromOffset,
                                  size_t bytes) {
  std::vector<std::byte> storage(std::min(bytes, kRelayBytes));
  for (size_t done = 0; done < bytes; done += storage.size()) {
    const std::span piece(storage.data(), std::min(storage.size(), bytes - done));
    source.read(from, fromOffset + done, piece);
    HostBytes data(piece);
    complete([&] { upload(to, toOffset + done, data, 0, piece.size()); });
  }
}

LaunchShape DeviceQueue::launch(const Launch& launch, TaskCode& code, const Grid* surplusOf) {
  if (launches_.size() == kMaxLaunchesInFlight) finish();
  if (!launch.heedsFaults || mayHaveUnflaggedFault_) checkForFault();
  Dispatcher& dispatcher = beginWork();
  LaunchShape shape;
  if (dispatcher.defers()) {
    shape = queue_->prepare(launch);
    Command& command = dispatcher.newCommand(Command::Kind::Launch, task_);
    command.setLaunch(launch, launches_.size());
    dispatcher.submit(command);
  } else {
    dispatcher.timeline().time(Activity::Kind::Kernel, task_, 0, 0, [&] { shape = queue_->launch(launch); });
  }
  launches_.push_back({&code, surplusOf != nullptr ? std::optional(*surplusOf) : std::nullopt, step_});
  mayHaveFault_ |= launch.canFault;
  mayHaveUnflaggedFault_ |= launch.canFault && !launch.heedsFaults;
  return shape;
}

void DeviceQueue::flush() {
  notingLoss([&] { dispatcher_->flush(); });
}

void DeviceQueue::finish() {
  if (!busy_) return;
  const std::optional<Fault> fault = notingLoss([&] { return dispatcher_->finish(); });
  busy_ = mayHaveFault_ = mayHaveUnflaggedFault_ = false;
  const InFlight culprit = fault && fault->launch < launches_.size() ? launches_[fault->launch] : InFlight{};
  launches_.clear();
  if (!fault) return;
  faultFlagIsClear_ = false;
  if (culprit.code == nullptr) fail(ErrorKind::Internal, "The device reported a fault of a launch that was not made");
  faultedStep_ = culprit.step;
  throw KernelFault(*culprit.code, fault->site, fault->first, fault->second,
                    culprit.surplusOf ? surplusRemark(*culprit.surplusOf) : "");
}

// For a transfer whose host end is on the caller's stack: whatever happens, the queue is done with it on return.
template <typename Enqueue>
void DeviceQueue::complete(const Enqueue& enqueue) {
  try {
    enqueue();
    finish();
  } catch (...) {
    abandon();
    throw;
  }
}

void DeviceQueue::read(Buffer& buffer, size_t offset, std::span<std::byte> into) {
  HostBytes data(into, offset);
  complete([&] { transfer(false, buffer, offset, data, offset, into.size()); });
}

void DeviceQueue::write(Buffer& buffer, std::span<std::byte> from, size_t offset) {
  HostBytes data(from, offset);
  complete([&] { upload(buffer, data, offset, from.size()); });
}

void DeviceQueue::abandon() noexcept {
  try {
    flush();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the failure that led here is the one to report
  }
  try {
    finish();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the same
  }
  busy_ = mayHaveFault_ = mayHaveUnflaggedFault_ = false;
  launches_.clear();
}

}  // namespace tornado::runtime
