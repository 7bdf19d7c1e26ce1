#include "runtime/residence.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "support/error.h"

namespace tornado::runtime {

using enum Residence::State;

void Residence::forgetDeviceSide(State state) {
  state_ = state;
  oldestVersion_ = version_ = ++lastVersion_;
  stash_ = std::vector<std::byte>();
  base_.reset();
}

void Residence::takeFromHost() {
  honourKeepsake();
  forgetDeviceSide(OnHost);
}

void Residence::takeFromHost(size_t offset, size_t bytes) {
  if (!isOnSomeDevice()) return;
  array_->checkAlive();
  honourKeepsake();
  const Copy* copy = currentCopy();
  if (copy == nullptr) {
    std::vector<std::byte> contents;
    load(contents);
    array_->read(offset, std::span(contents).subspan(offset, bytes));
    store(std::move(contents), hostIsStale());
    return;
  }
  const State before = state_;
  markWritten(copy - copies_.data(), false);
  state_ = before;
  copy->storage->queue->upload(copy->storage->buffer(), copy->offset + offset, *array_, offset, bytes);
}

void Residence::followHost() {
  if (isCopied() && (watchedVersion_ != version_ || !watched_.matches(*array_))) takeFromHost();
}

void Residence::watchHost() {
  if (watchedVersion_ == version_) return;
  watched_.take(*array_);
  watchedVersion_ = version_;
}

size_t Residence::copyOn(DeviceQueue& queue) {
  const auto found = std::ranges::find_if(
      copies_, [&](const Copy& copy) { return copy.storage->queue == &queue && copy.storage->layout == array_; });
  if (found != copies_.end()) return found - copies_.begin();
  MemoryBudget::Charge charge = budget_.charge(queue.device(), array_->headerBytes() + array_->bytes());
  return copyIn(std::make_shared<Storage>(Storage{array_, &queue, std::move(charge)}), 0);
}

size_t Residence::copyIn(const std::shared_ptr<Storage>& storage, size_t offset) {
  const size_t place = std::ranges::find(copies_, storage, &Copy::storage) - copies_.begin();
  if (place == copies_.size()) copies_.push_back({storage, offset});
  return place;
}

const Residence::Copy* Residence::currentCopy() const {
  const auto found = std::ranges::find(copies_, version_, &Copy::version);
  return found == copies_.end() ? nullptr : &*found;
}

void Residence::note(Change::Kind kind, size_t copy) {
  journal_.note(*this,
                {kind, state_, version_, overwrittenAt_, copy, copy < copies_.size() ? copies_[copy].version : 0});
}

void Residence::reserve(DeviceQueue& queue, bool mayAlias) {
  if (array_->homeOn(queue.device()) != nullptr) return;
  if (base_) return base_->reserve(queue, false);
  Storage& storage = *storageOn(queue);
  if (!storage.allocation && (!mayAlias || findAlias(queue) == nullptr)) storage.buffer();
}

Buffer& Residence::bufferOn(DeviceQueue& queue, bool needsContents, bool hostIsCurrent) {
  if (Buffer* home = array_->homeOn(queue.device())) {
    if (hostIsStale()) fetch(0, array_->bytes());
    homeQueue_ = &queue;
    return *home;
  }
  if (base_) {
    baseQueue_ = &queue;
    return base_->bufferOn(queue, needsContents || array_->bytes() < base_->array().bytes());
  }
  const size_t copy = copyOn(queue);
  if (needsContents && copies_[copy].version != version_) {
    TransferRuns runs;
    fill(copy, hostIsCurrent, runs);
    runs.flush();
  }
  return copies_[copy].storage->buffer();
}

void Residence::fill(const std::shared_ptr<Storage>& storage, size_t offset, bool hostIsCurrent, TransferRuns& runs) {
  const size_t copy = copyIn(storage, offset);
  if (copies_[copy].version != version_) fill(copy, hostIsCurrent, runs);
}

void Residence::fill(size_t copy, bool hostIsCurrent, TransferRuns& runs) {
  throwIfLost();
  Storage& storage = *copies_[copy].storage;
  const size_t offset = copies_[copy].offset;
  if (state_ == OnHost || (hostIsCurrent && state_ == Copied)) {
    array_->checkAlive();
    if (homeQueue_ != nullptr) homeQueue_->finish();
    runs.upload(storage, offset, array_->bytes());
  } else if (base_ || isStashed()) {
    std::vector<std::byte> contents;
    load(contents);
    storage.queue->write(storage.buffer(), contents, offset);
  } else {
    // Not by way of the user's array, which must not change unasked.
    const Copy& source = *currentCopy();
    runs.copy(storage, offset, *source.storage, source.offset, array_->bytes());
  }
  if (base_) return;  // whose changes this copy would not follow
  note(Change::Kind::Transfer, copy);
  copies_[copy].version = version_;
  if (state_ == OnHost) state_ = Copied;
}

Buffer* Residence::findAlias(DeviceQueue& queue) {
  const auto isAllocated = [](const Copy& copy) { return copy.storage->allocation != nullptr; };
  if (state_ != OnHost || std::ranges::any_of(copies_, isAllocated)) return nullptr;
  if (aliasQueue_ != &queue) {
    std::byte* address = array_->stableAddress();
    alias_ = address != nullptr ? queue.device().alias({address, array_->bytes()}) : nullptr;
    aliasQueue_ = &queue;
  }
  return alias_.get();
}

Buffer* Residence::aliasOn(DeviceQueue& queue) {
  Buffer* alias = findAlias(queue);
  if (alias != nullptr) array_->checkAlive();
  return alias;
}

void Residence::markWritten(DeviceQueue& queue, bool overwrites) {
  if (base_) return base_->markWritten(queue, overwrites && array_->bytes() == base_->array().bytes());
  if (&queue != homeQueue_) return markWritten(copyOn(queue), overwrites);
  takeFromHost();
  if (overwrites) overwrittenAt_ = version_;
}

void Residence::markWritten(const std::shared_ptr<Storage>& storage, size_t offset) {
  if (base_)
    fail(ErrorKind::InvalidArgument, "A row that is mapped onto another array cannot be written in its matrix");
  markWritten(copyIn(storage, offset), false);
}

void Residence::markWritten(size_t copy, bool overwrites) {
  if (!overwrites) honourKeepsake();
  note(overwrites ? Change::Kind::Overwrite : Change::Kind::Update, copy);
  copies_[copy].version = version_ = ++lastVersion_;
  if (overwrites) overwrittenAt_ = version_;
  state_ = OnDevice;
}

// `to` is this array, or one that is mapped onto it. Gives the queue that must finish, if any.
DeviceQueue* Residence::download(Array& to, size_t offset, size_t bytes, TransferRuns& runs) {
  throwIfLost();
  if (base_) {
    base_->bufferOn(*baseQueue_, true);
    return base_->download(to, offset, bytes, runs);
  }
  to.checkAlive();
  const Copy* source = currentCopy();
  DeviceQueue* queue = source != nullptr ? source->storage->queue : nullptr;
  // Another device may still be reading the host's old contents.
  if (homeQueue_ != nullptr) homeQueue_->finish();
  for (const Copy& copy : copies_) {
    if (copy.storage->queue != queue) copy.storage->queue->finish();
  }
  if (source == nullptr) {
    if (bytes != 0) to.write(offset, std::span(stash_).subspan(offset, bytes));
  } else if (&to == array_.get()) {
    runs.download(*source->storage, source->offset + offset, bytes);
  } else {
    queue->download(source->storage->buffer(), source->offset + offset, to, offset, bytes);
  }
  return queue;
}

void Residence::updateHost(TransferRuns& runs) {
  throwIfLost();
  if (!hostIsStale()) return;
  download(*array_, 0, array_->bytes(), runs);
  if (base_) return;
  note(Change::Kind::Transfer, SIZE_MAX);
  state_ = Copied;
}

void Residence::fetch(size_t offset, size_t bytes) {
  throwIfLost();
  if (state_ != OnDevice && state_ != Fetched) return;
  TransferRuns runs;
  DeviceQueue* queue = download(*array_, offset, bytes, runs);
  runs.flush();
  if (queue != nullptr) queue->finish();
  if (base_) return;
  if (bytes != array_->bytes()) return noteGiven(offset, bytes);
  state_ = Fetched;
  keepFromHost();
}

void Residence::load(std::vector<std::byte>& into) {
  throwIfLost();
  if (base_) base_->load(into);
  into.resize(array_->bytes());
  if (base_ || into.empty()) return;
  if (state_ == OnHost) {
    array_->checkAlive();
    if (homeQueue_ != nullptr) homeQueue_->finish();
    array_->read(0, into);
  } else if (isStashed()) {
    into = stash_;
  } else {
    const Copy& source = *currentCopy();
    source.storage->queue->read(source.storage->buffer(), source.offset, into);
  }
}

void Residence::store(std::vector<std::byte> contents, bool isWritten) {
  if (base_) {
    std::vector<std::byte> whole;
    base_->load(whole);
    std::ranges::copy(contents, whole.begin());
    return base_->store(std::move(whole), isWritten);
  }
  honourKeepsake();
  forgetDeviceSide(isWritten ? OnDevice : Copied);
  stash_ = std::move(contents);
  stashVersion_ = version_;
}

void Residence::keep(std::shared_ptr<Keepsake> keepsake) {
  if (base_) return base_->keep(std::move(keepsake));
  keepsake_ = std::move(keepsake);
  if (!keepsake_) return;
  keepsake_->version = version_;
  keepsake_->bytes.clear();
}

void Residence::honourKeepsake() {
  if (!keepsake_) return;
  if (state_ != Lost && overwrittenAt_ <= keepsake_->version) {
    std::vector<std::byte> contents;
    load(contents);
    keepsake_->bytes = std::move(contents);
  }
  keepsake_.reset();
}

void Residence::keepFromHost() {
  if (!keepsake_ || state_ == OnDevice || state_ == Lost) return;
  array_->checkAlive();
  keepsake_->bytes.resize(array_->bytes());
  array_->read(0, keepsake_->bytes);
  keepsake_->given = keepsake_->bytes;
  keepsake_.reset();
}

void Residence::noteGiven(size_t offset, size_t bytes) {
  if (!keepsake_ || keepsake_->given.size() != array_->bytes()) return;
  array_->read(offset, std::span(keepsake_->given).subspan(offset, bytes));
}

void Residence::mapOnto(std::shared_ptr<Residence> base, DeviceQueue& queue) {
  takeFromHost();
  discard("");
  state_ = OnDevice;
  base_ = std::move(base);
  baseQueue_ = &queue;
}

void Residence::handDown(Residence& row, size_t offset) const {
  row.forgetDeviceSide(state_);
  row.lostBy_ = lostBy_;
  for (const Copy& copy : copies_) {
    if (copy.version == version_) row.copies_[row.copyIn(copy.storage, offset)].version = row.version_;
  }
  if (!isStashed()) return;
  const auto own = std::span(stash_).subspan(offset, row.array_->bytes());
  row.stash_.assign(own.begin(), own.end());
  row.stashVersion_ = row.version_;
}

void Residence::lose(const char* cause) {
  if (state_ != Lost) lostBy_ = cause;
  forgetDeviceSide(Lost);
}

void Residence::throwIfLost() const {
  if (base_) base_->throwIfLost();
  if (state_ != Lost) return;
  fail(ErrorKind::InvalidArgument,
       "Its contents were only on the device, and were discarded {}. Transfer it to the host before that, or to the "
       "device at every execution",
       lostBy_);
}

void Residence::discard(const char* cause) {
  if (state_ == OnDevice || state_ == Lost) {
    lose(cause);
  } else {
    forgetDeviceSide(OnHost);
  }
  copies_.clear();
  alias_.reset();
  aliasQueue_ = nullptr;
}

void Residence::releaseOutdatedBuffers() {
  std::erase_if(copies_, [&](const Copy& copy) { return copy.version != version_; });
}

void Residence::releaseRetiredBuffers() {
  const auto isInUse = [&](const Copy& copy) { return !copy.storage->isRetired && copy.version == version_; };
  const Copy* needed = std::ranges::any_of(copies_, isInUse) ? nullptr : currentCopy();
  const Storage* spared = needed != nullptr ? needed->storage.get() : nullptr;
  std::erase_if(copies_, [&](const Copy& copy) { return copy.storage->isRetired && copy.storage.get() != spared; });
}

void Residence::evict() {
  std::vector<std::byte> contents;
  const bool isNeeded = hostIsStale();
  if (isNeeded) load(contents);
  honourKeepsake();
  for (const Copy& copy : copies_) copy.storage->isRetired |= copy.storage->layout == array_;
  if (isNeeded) forgetDeviceSide(OnHost);
  discard(lostBy_);
  if (isNeeded) store(std::move(contents), true);
}

void Residence::undo(const Change& change, bool mayHaveRun) {
  if (change.version < oldestVersion_) return;
  state_ = change.state;
  version_ = change.version;
  overwrittenAt_ = change.overwrittenAt;
  if (change.copy >= copies_.size()) return;
  uint64_t& held = copies_[change.copy].version = change.copyVersion;
  if (!mayHaveRun || change.kind == Change::Kind::Transfer || held != version_) return;
  // It may have been written in place. That is still better than nothing, unless the host has the old contents.
  version_ = ++lastVersion_;
  if (state_ == OnDevice) {
    held = version_;
  } else {
    state_ = OnHost;
  }
}

void Journal::undoAfter(uint64_t failed) {
  for (const auto& [array, step, change] : entries_ | std::views::reverse) {
    // The elements that the failed step did not reach were never initialised.
    const bool hasGaps = change.kind == Residence::Change::Kind::Overwrite && change.copyVersion != change.version;
    if (step > failed || (step == failed && hasGaps)) array->undo(change, false);
  }
  commit();
}

void Journal::undoAll() {
  for (const Entry& entry : entries_ | std::views::reverse) entry.array->undo(entry.change, true);
  commit();
}

}  // namespace tornado::runtime
