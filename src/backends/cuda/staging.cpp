#include "backends/cuda/staging.h"

#include <algorithm>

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

}  // namespace tornado::cuda
