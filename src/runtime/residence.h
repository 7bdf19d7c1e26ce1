// Where the contents of one array are. A plan has one Residence for each array, and nothing else moves contents.
//
// To the user an array has two sides: the host's, and the device's. The device's side is one, whichever buffers hold it
// at the moment. The state says how the two relate:
//
//   OnHost --a task needs it--> Copied --a task writes it--> OnDevice --download--> Copied
//   OnDevice --fetch--> Fetched          OnDevice --discard--> Lost          any --takeFromHost--> OnHost
//
// Each new contents of the device's side get a new version, and a buffer is current if it has that version. A
// transition is made when its work is queued, and noted in the Journal, which takes it back if the work fails or never
// runs.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/host_snapshot.h"
#include "runtime/storage.h"

namespace tornado::runtime {

class Journal;

class Residence {
 public:
  enum class State : uint8_t {
    OnHost,    // the device's side is empty, and is filled from the host's when it is needed
    Copied,    // it has nothing that the host has not been given, though the host's may have been edited since
    Fetched,   // the same, and fetch() would copy it again
    OnDevice,  // it has contents that the host has not been given
    Lost,      // it had, and they were discarded: reading them throws
  };

  // Contents that are copied out only if something is about to change them.
  struct Keepsake {
    uint64_t version = 0;
    std::vector<std::byte> bytes;  // empty if they were not kept
    std::vector<std::byte> given;  // overwritten with what the host gets of them; its owner sizes it
  };

  // What a transition has changed.
  struct Change {
    enum class Kind : uint8_t { Transfer, Update, Overwrite };
    Kind kind = Kind::Transfer;
    State state = State::OnHost;
    uint64_t version = 0;
    uint64_t overwrittenAt = 0;
    size_t copy = SIZE_MAX;
    uint64_t copyVersion = 0;
  };

  Residence(std::shared_ptr<Array> array, MemoryBudget& budget, Journal& journal)
      : array_(std::move(array)), budget_(budget), journal_(journal) {}

  Array& array() const { return *array_; }
  State state() const { return base_ && base_->state() == State::Lost ? State::Lost : state_; }
  bool hostIsStale() const { return state() == State::OnDevice; }
  bool isCopied() const { return state_ == State::Copied || state_ == State::Fetched; }
  bool isOnSomeDevice() const { return isCopied() || hostIsStale(); }
  uint64_t version() const { return owner().version_; }
  // The latest version that owes nothing to the one before it.
  uint64_t overwrittenAt() const { return owner().overwrittenAt_; }

  // The host's contents replace the device's, or that part of them.
  void takeFromHost();
  void takeFromHost(size_t offset, size_t bytes);
  // The same if that loses nothing, and the host's may have been edited since watchHost().
  void followHost();
  // Call while both sides are the same.
  void watchHost();

  // Counts the array as being on that device, and allocates its buffer unless aliasOn() may serve instead.
  void reserve(DeviceQueue& queue, bool mayAlias);
  const std::shared_ptr<Storage>& storageOn(DeviceQueue& queue) { return copies_[copyOn(queue)].storage; }
  // The array's buffer on that device, holding the current contents unless they are not needed. `hostIsCurrent`
  // promises that the host's are as good as another device's, which then need not be waited for.
  Buffer& bufferOn(DeviceQueue& queue, bool needsContents, bool hostIsCurrent = false);
  // The same for a row, in its place in a matrix's storage.
  void fill(const std::shared_ptr<Storage>& storage, size_t offset, bool hostIsCurrent, TransferRuns& runs);
  // The host's own memory as a buffer. Null if the device cannot use it, or if the array has a buffer on some device.
  Buffer* aliasOn(DeviceQueue& queue);
  // Call before work that writes to the buffer is queued.
  void markWritten(DeviceQueue& queue, bool overwrites = false);
  void markWritten(const std::shared_ptr<Storage>& storage, size_t offset);

  // Queues a download if the host is stale.
  void updateHost(TransferRuns& runs);
  // Downloads and waits, if a task has written the array and updateHost() has not been called since.
  void fetch(size_t offset, size_t bytes);

  // The device's side in the host's memory, for code that runs there. These wait for the queues that they use.
  void load(std::vector<std::byte>& into);
  void store(std::vector<std::byte> contents, bool isWritten);

  // Of the contents after the write that has just been marked. There is one at a time; null withdraws it.
  void keep(std::shared_ptr<Keepsake> keepsake);
  bool isKeeping(const Keepsake* keepsake) const { return owner().keepsake_.get() == keepsake; }
  // Call when the host's side has the current contents, which the user may change next.
  void keepFromHost();

  // Makes this array the start of `base` on every device, until takeFromHost(). No queue may have work on it.
  void mapOnto(std::shared_ptr<Residence> base, DeviceQueue& queue);
  bool isMapped() const { return base_ != nullptr; }
  // The one whose buffers this one uses.
  const Residence& owner() const { return base_ ? base_->owner() : *this; }

  // Of a matrix that is split: gives the row at that offset its share, and at the end keeps nothing but its buffers.
  // No queue may have work on it.
  void handDown(Residence& row, size_t offset) const;
  void endHandingDown() { forgetDeviceSide(State::OnHost); }

  // What only the device has is Lost from now on. `cause` is a literal that completes "were discarded ...".
  void lose(const char* cause);
  void throwIfLost() const;
  // These free buffers, so no queue may have work on them.
  void discard(const char* cause);
  void releaseOutdatedBuffers();
  void releaseRetiredBuffers();
  // Frees them all and loses nothing.
  void evict();

  // For the Journal.
  void undo(const Change& change, bool mayHaveRun);

 private:
  struct Copy {
    std::shared_ptr<Storage> storage;
    size_t offset = 0;
    uint64_t version = 0;
  };

  size_t copyOn(DeviceQueue& queue);
  size_t copyIn(const std::shared_ptr<Storage>& storage, size_t offset);
  const Copy* currentCopy() const;
  bool isStashed() const { return stashVersion_ == version_; }
  void note(Change::Kind kind, size_t copy);
  void fill(size_t copy, bool hostIsCurrent, TransferRuns& runs);
  void markWritten(size_t copy, bool overwrites);
  void forgetDeviceSide(State state);
  void honourKeepsake();
  void noteGiven(size_t offset, size_t bytes);
  Buffer* findAlias(DeviceQueue& queue);
  DeviceQueue* download(Array& to, size_t offset, size_t bytes, TransferRuns& runs);

  std::shared_ptr<Array> array_;
  MemoryBudget& budget_;
  Journal& journal_;

  State state_ = State::OnHost;
  uint64_t version_ = 1;
  uint64_t lastVersion_ = 1;
  uint64_t oldestVersion_ = 1;  // that an undo may go back to
  uint64_t overwrittenAt_ = 0;
  const char* lostBy_ = "";
  std::vector<Copy> copies_;
  std::vector<std::byte> stash_;  // a copy that no device holds
  uint64_t stashVersion_ = 0;
  HostSnapshot watched_;
  uint64_t watchedVersion_ = 0;
  std::shared_ptr<Keepsake> keepsake_;

  DeviceQueue* aliasQueue_ = nullptr;
  std::unique_ptr<Buffer> alias_;
  DeviceQueue* homeQueue_ = nullptr;  // which has used Array::homeOn(), and so works on what counts as the host's
  std::shared_ptr<Residence> base_;
  DeviceQueue* baseQueue_ = nullptr;  // where base_ was last used through this array
};

// The transitions whose work is not yet known to be done. An execution is a series of steps, one for each task.
class Journal {
 public:
  uint64_t step() const { return step_; }
  uint64_t beginStep() { return ++step_; }
  void note(Residence& array, const Residence::Change& change) { entries_.push_back({&array, step_, change}); }

  // Each of these ends the entries, once the queues are idle.
  void commit() { entries_.clear(); }
  // The steps before `failed` are done, that one is done in part, and no later one has started.
  void undoAfter(uint64_t failed);
  // Any of the work may be done or not.
  void undoAll();

 private:
  struct Entry {
    Residence* array = nullptr;
    uint64_t step = 0;
    Residence::Change change;
  };

  std::vector<Entry> entries_;
  uint64_t step_ = 0;
};

}  // namespace tornado::runtime
