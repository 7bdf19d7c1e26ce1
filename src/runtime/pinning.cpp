#include "runtime/pinning.h"

#include <unistd.h>

#include <map>
#include <mutex>
#include <utility>

namespace tornado::runtime {
namespace {

// A smaller copy takes no longer through the queue's own page-locked memory.
constexpr size_t kFewestBytes = 64 << 10;

// The process's locks. Plans that use the same array share one, as pages cannot be locked twice.
class Locks {
 public:
  // Never destroyed, as a plan may be closed while the process exits.
  static Locks& all() {
    static auto* const locks = new Locks;
    return *locks;
  }

  std::shared_ptr<PageLock> find(std::span<std::byte> memory) {
    const std::scoped_lock guard(mutex_);
    const auto found = locks_.find(rangeOf(memory));
    return found != locks_.end() ? found->second.lock() : nullptr;
  }

  std::shared_ptr<PageLock> obtain(Device& device, std::span<std::byte> memory) {
    const std::scoped_lock guard(mutex_);
    if (locks_.contains(rangeOf(memory))) return find(memory);
    if (lockedBytes_ + memory.size() > mostBytes_) return nullptr;
    std::unique_ptr<PageLock> made = device.lockPages(memory);
    if (!made) return nullptr;
    lockedBytes_ += memory.size();
    std::shared_ptr<PageLock> lock(made.release(), [this, memory](PageLock* ended) { release(ended, memory); });
    locks_[rangeOf(memory)] = lock;
    return lock;
  }

 private:
  using Range = std::pair<std::byte*, size_t>;

  static Range rangeOf(std::span<std::byte> memory) { return {memory.data(), memory.size()}; }

  void release(PageLock* lock, std::span<std::byte> memory) {
    const std::scoped_lock guard(mutex_);
    delete lock;
    locks_.erase(rangeOf(memory));
    lockedBytes_ -= memory.size();
  }

  std::recursive_mutex mutex_;
  std::map<Range, std::weak_ptr<PageLock>> locks_;
  size_t lockedBytes_ = 0;
  // Locked pages cannot be swapped or reclaimed, and the rest of the machine needs some.
  size_t mostBytes_ = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
};

}  // namespace

bool pinForTransfer(Device& device, HostData& data, size_t bytes, bool now) {
  Pinning* pinning = data.pinning();
  if (pinning == nullptr || data.bytes() < kFewestBytes) return false;
  if (pinning->lock) return true;
  const std::span memory(data.stableAddress(), data.bytes());
  pinning->bytesMoved += bytes;
  if (!pinning->refused && (now || pinning->bytesMoved > memory.size())) {
    pinning->lock = Locks::all().obtain(device, memory);
    pinning->refused = !pinning->lock;
  } else {
    // Another plan's lock must not end during our copy.
    pinning->lock = Locks::all().find(memory);
  }
  return pinning->lock != nullptr;
}

}  // namespace tornado::runtime
