#include "runtime/device_queue.h"

#include <fmt/ranges.h>

#include "runtime/host_bytes.h"
#include "runtime/kernel_fault.h"

namespace tornado::runtime {
namespace {

// A host program can loop around its launches without end; this bounds our list, and the delay of a fault.
constexpr size_t kMaxLaunchesInFlight = 1024;

std::string surplusRemark(const Grid& grid) {
  return fmt::format(
      "the global size [{}] is not a multiple of the local size [{}], so threads beyond it run too; test the global "
      "index in the kernel",
      fmt::join(grid.global, ", "), fmt::join(*grid.local, ", "));
}

}  // namespace

void DeviceQueue::upload(Buffer& buffer, HostData& data, size_t offset, size_t bytes) {
  if (bytes == 0) return;
  busy_ = true;
  queue_->upload(buffer, data, offset, bytes);
}

void DeviceQueue::download(Buffer& buffer, HostData& data, size_t offset, size_t bytes) {
  if (bytes == 0) return;
  busy_ = true;
  queue_->download(buffer, data, offset, bytes);
}

void DeviceQueue::clear(Buffer& buffer, size_t offset, size_t bytes) {
  if (bytes == 0) return;
  busy_ = true;
  queue_->clear(buffer, offset, bytes);
}

LaunchShape DeviceQueue::launch(const Launch& launch, TaskCode& code, const Grid* surplusOf) {
  if (launches_.size() == kMaxLaunchesInFlight) finish();
  busy_ = true;
  const LaunchShape shape = queue_->launch(launch);
  launches_.push_back({&code, surplusOf != nullptr ? std::optional(*surplusOf) : std::nullopt});
  return shape;
}

void DeviceQueue::finish() {
  if (!busy_) return;
  const std::optional<Fault> fault = queue_->finish();
  busy_ = false;
  const InFlight culprit = fault && fault->launch < launches_.size() ? launches_[fault->launch] : InFlight{};
  launches_.clear();
  if (!fault) return;
  if (culprit.code == nullptr) fail(ErrorKind::Internal, "The device reported a fault of a launch that was not made");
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
  complete([&] { download(buffer, data, offset, into.size()); });
}

void DeviceQueue::write(Buffer& buffer, std::span<std::byte> from) {
  HostBytes data(from);
  complete([&] { upload(buffer, data, 0, from.size()); });
}

void DeviceQueue::abandon() noexcept {
  try {
    if (busy_) queue_->finish();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the failure that led here is the one to report
  }
  busy_ = false;
  launches_.clear();
}

}  // namespace tornado::runtime
