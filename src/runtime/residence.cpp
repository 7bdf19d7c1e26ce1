#include "runtime/residence.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tornado::runtime {
namespace {

// Above this, remembering and comparing the contents costs about as much as sending them.
constexpr size_t kMaxComparedBytes = size_t{1} << 20;

}  // namespace

size_t Residence::deviceBytes() const { return copies_.size() * array_->bytes(); }

void Residence::takeFromHost() {
  for (Copy& copy : copies_) copy.isCurrent = false;
  hostIsStale_ = canBeFetched_ = false;
  lastSeen_.clear();
}

void Residence::takeFromHostIfChanged() {
  const size_t bytes = array_->bytes();
  if (bytes > kMaxComparedBytes) {
    takeFromHost();
    return;
  }
  array_->checkAlive();
  bool same = lastSeen_.size() == bytes;
  std::array<std::byte, 4096> chunk;
  for (size_t offset = 0; same && offset < bytes; offset += chunk.size()) {
    const size_t count = std::min(chunk.size(), bytes - offset);
    array_->read(offset, {chunk.data(), count});
    same = std::memcmp(chunk.data(), &lastSeen_[offset], count) == 0;
  }
  if (same) return;
  takeFromHost();
  lastSeen_.resize(bytes);
  array_->read(0, lastSeen_);
}

Residence::Copy& Residence::copyOn(DeviceQueue& queue) {
  const auto found = std::ranges::find(copies_, &queue, &Copy::queue);
  if (found != copies_.end()) return *found;
  return copies_.emplace_back(Copy{&queue, queue.allocate(array_->bytes())});
}

Residence::Copy* Residence::currentCopy() {
  const auto found = std::ranges::find(copies_, true, &Copy::isCurrent);
  return found == copies_.end() ? nullptr : &*found;
}

Buffer& Residence::bufferOn(DeviceQueue& queue, bool needsContents) {
  Copy& copy = copyOn(queue);
  if (copy.isCurrent || !needsContents) return *copy.buffer;
  if (const Copy* source = currentCopy()) {
    // Not by way of the user's array, which must not change unasked.
    queue.copy(*copy.buffer, 0, *source->queue, *source->buffer, 0, array_->bytes());
  } else {
    array_->checkAlive();
    queue.upload(*copy.buffer, *array_, 0, array_->bytes());
  }
  copy.isCurrent = true;
  return *copy.buffer;
}

Buffer* Residence::aliasOn(DeviceQueue& queue) {
  if (!copies_.empty()) return nullptr;
  if (aliasQueue_ != &queue) {
    std::byte* address = array_->stableAddress();
    alias_ = address != nullptr ? queue.device().alias({address, array_->bytes()}) : nullptr;
    aliasQueue_ = &queue;
  }
  if (alias_) array_->checkAlive();
  return alias_.get();
}

void Residence::markWritten(DeviceQueue& queue) {
  for (Copy& copy : copies_) copy.isCurrent = copy.queue == &queue;
  hostIsStale_ = canBeFetched_ = true;
  lastSeen_.clear();
}

void Residence::updateHost() {
  if (!hostIsStale_) return;
  array_->checkAlive();
  const Copy& source = *currentCopy();
  source.queue->download(*source.buffer, *array_, 0, array_->bytes());
  hostIsStale_ = canBeFetched_ = false;
}

void Residence::fetch(size_t offset, size_t bytes) {
  if (!canBeFetched_) return;
  array_->checkAlive();
  const Copy& source = *currentCopy();
  source.queue->download(*source.buffer, *array_, offset, bytes);
  source.queue->finish();
  if (bytes == array_->bytes()) hostIsStale_ = false;
}

void Residence::release() {
  takeFromHost();
  copies_.clear();
  alias_.reset();
  aliasQueue_ = nullptr;
}

}  // namespace tornado::runtime
