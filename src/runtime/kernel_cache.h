// Compiled kernels in memory and on disk, shared between threads and processes. It never fails: a damaged entry is a
// miss, and a folder that cannot be used is one warning.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tornado::runtime {

class KernelCache {
 public:
  static constexpr uint64_t kDefaultCapacity = uint64_t{512} << 20;

  // `parts` are all that affects the result: source, flags, architecture, compiler version. Gives 32 hex digits.
  static std::string key(const std::vector<std::string_view>& parts);
  // The cache in tornado.cache.dir, or else under XDG_CACHE_HOME.
  static KernelCache& standard();

  // The entries are machine code, so `folder` is used only if the user owns it and no one else can write to it.
  explicit KernelCache(std::string folder, uint64_t capacityBytes = kDefaultCapacity)
      : folder_(std::move(folder)), capacityBytes_(capacityBytes) {}

  // What is kept under the key, or else what `make` gives, which is then kept. Of the threads that want one key at
  // once, one makes it and the others wait. What `make` throws reaches them all, and is not kept.
  std::string obtain(const std::string& key, const std::function<std::string()>& make);

  // These two reach only the disk, and do nothing if the capacity is 0.
  std::optional<std::string> find(const std::string& key);
  // Now and then, also removes the least recently used entries that exceed the capacity.
  void store(const std::string& key, std::string_view contents);

  const std::string& folder() const { return folder_; }
  // Why nothing can be stored, if that is so. Creates the folder.
  std::optional<std::string> objection() const;

 private:
  void remember(const std::string& key, size_t bytes);
  int openFolder(bool create);
  void warnOnce(std::string_view reason);
  void trim(int folder) const;

  std::string folder_;
  uint64_t capacityBytes_;
  std::atomic<uint64_t> storedBytes_ = 0;
  std::atomic<bool> warned_ = false;

  std::mutex mutex_;
  std::map<std::string, std::shared_future<std::string>> inMemory_;
  std::deque<std::pair<std::string, size_t>> arrivals_;  // the keys and sizes of those that are ready, oldest first
  size_t bytesInMemory_ = 0;
};

}  // namespace tornado::runtime
