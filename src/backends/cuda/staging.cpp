#include "backends/cuda/staging.h"

#include <algorithm>
#include <future>
#include <thread>

namespace tornado::cuda {

void Staging::upload(CUdeviceptr device, runtime::HostData& data, size_t offset, size_t bytes) {
  // The data may be the target of an earlier download, which has to arrive before it is read.
  if (std::ranges::any_of(ring_, [](const Slot& slot) { return !slot.downloads.empty(); })) {
    driver_.check(driver_.streamSynchronize(stream_), "wait for the GPU");
    deliverAll();
  }
  for (const size_t end = offset + bytes; offset < end;) {
    const std::span<std::byte> piece = reserve(end - offset);
    data.read(offset, piece);
    driver_.check(driver_.memcpyHtoDAsync(device + offset, piece.data(), piece.size(), stream_), "copy to the GPU");
    offset += piece.size();
  }
}

void Staging::download(CUdeviceptr device, runtime::HostData& data, size_t offset, size_t bytes) {
  for (const size_t end = offset + bytes; offset < end;) {
    const std::span<std::byte> piece = reserve(end - offset);
    driver_.check(driver_.memcpyDtoHAsync(piece.data(), device + offset, piece.size(), stream_), "copy from the GPU");
    ring_[current_].downloads.push_back({&data, offset, piece});
    offset += piece.size();
  }
}

void Staging::finish() {
  try {
    deliverAll();
  } catch (...) {
    abandon();
    throw;
  }
  abandon();
}

void Staging::abandon() {
  for (Slot& slot : ring_) {
    slot.block.reset();
    slot.used = 0;
    slot.downloads.clear();
  }
}

// Room for up to `bytes`. A copy is cut only at multiples of the alignment, so never inside an element.
std::span<std::byte> Staging::reserve(size_t bytes) {
  constexpr size_t kAlignment = 256;
  if (ring_[current_].used == kBlockBytes) {
    driver_.check(driver_.eventRecord(ring_[current_].block->event(), stream_), "record an event");
    const size_t oldest = (current_ + 1) % kBlocks;
    if (Slot& slot = ring_[oldest]; slot.block) {
      driver_.check(driver_.eventSynchronize(slot.block->event()), "wait for the GPU");
      deliver(slot);
      slot.used = 0;
    }
    current_ = oldest;
  }
  Slot& slot = ring_[current_];
  if (!slot.block) slot.block = pool_.borrow();
  const std::span piece(slot.block->host() + slot.used, std::min(bytes, kBlockBytes - slot.used));
  slot.used += (piece.size() + kAlignment - 1) / kAlignment * kAlignment;
  return piece;
}

// Oldest first, so that of two downloads to one place the later wins.
void Staging::deliverAll() {
  for (size_t age = 1; age <= kBlocks; ++age) deliver(ring_[(current_ + age) % kBlocks]);
}

void Staging::deliver(Slot& slot) {
  for (const Download& download : slot.downloads) download.data->write(download.offset, download.bytes);
  slot.downloads.clear();
}

void StagingTeam::share(decltype(&Staging::upload) copy, CUdeviceptr device, runtime::HostData& data, size_t offset,
                        size_t bytes) {
  static const size_t kMostThreads = std::clamp(std::thread::hardware_concurrency() / 2, 2U, 6U);
  const size_t threads = data.servesAnyThread() ? std::clamp<size_t>(bytes / kFewestBytesEach, 1, kMostThreads) : 1;
  while (rings_.size() < threads) rings_.emplace_back(context_.driver(), pool_, stream_);
  const size_t each = bytes / threads / Staging::kBlockBytes * Staging::kBlockBytes;
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < threads; ++i) {
    // Where no thread can be started, the part is copied by get().
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, [&, i] {
      const Context::Scope scope(context_);
      (rings_[i].*copy)(device, data, offset + (i - 1) * each, each);
    }));
  }
  const size_t shared = helpers.size() * each;
  (rings_.front().*copy)(device, data, offset + shared, bytes - shared);
  for (std::future<void>& helper : helpers) helper.get();
}

void StagingTeam::finish() {
  for (Staging& ring : rings_) ring.finish();
}

void StagingTeam::abandon() {
  for (Staging& ring : rings_) ring.abandon();
}

}  // namespace tornado::cuda
