#include "runtime/kernel_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <system_error>
#include <tuple>

#include "support/file.h"
#include "support/log.h"
#include "support/options.h"
#include "support/xxhash.h"

namespace tornado::runtime {
namespace {

// An entry is a checksum of its key and contents, then the contents. The suffix is the version of that layout.
constexpr std::string_view kSuffix = ".kernel1";
// Of an entry that is being written. One that is older than this was left by a process that was killed.
constexpr std::string_view kPartialSuffix = ".kernel-partial";
constexpr time_t kMostSecondsToWrite = 600;
constexpr size_t kChecksumBytes = 32;
constexpr size_t kMostBytesInMemory = size_t{32} << 20;

std::string fileName(const std::string& key) { return key + std::string(kSuffix); }
std::string lastError() { return std::generic_category().message(errno); }

std::string defaultFolder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache == '/') {
    return fmt::format("{}/tornado-cuda/kernels", cache);
  }
  if (const char* home = std::getenv("HOME"); home && *home) return fmt::format("{}/.cache/tornado-cuda/kernels", home);
  return fmt::format("{}/tornado-cuda-kernels-{}", temporaryFolder(), geteuid());
}

bool isPrivate(const struct stat& file) {
  return file.st_uid == geteuid() && (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

constexpr std::string_view kNotPrivate = "it must belong to you, and others must not be able to write to it";

// Leaves errno as the last folder's mkdir set it.
bool makeFolders(const std::string& path) {
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
  return mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST;
}

}  // namespace

std::string KernelCache::key(const std::vector<std::string_view>& parts) {
  std::vector<XXH128_hash_t> hashes;
  hashes.reserve(parts.size());
  for (std::string_view part : parts) hashes.push_back(XXH3_128bits(part.data(), part.size()));
  const XXH128_hash_t hash = XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

KernelCache& KernelCache::standard() {
  static auto* cache = [] {
    const Options options = Options::current();
    return new KernelCache(options.cacheDir.empty() ? defaultFolder() : options.cacheDir,
                           static_cast<uint64_t>(options.cacheMegabytes) << 20);
  }();
  return *cache;
}

std::string KernelCache::obtain(const std::string& key, const std::function<std::string()>& make) {
  std::promise<std::string> promise;
  std::unique_lock lock(mutex_);
  const auto [entry, isNew] = inMemory_.try_emplace(key, promise.get_future());
  const std::shared_future<std::string> result = entry->second;
  lock.unlock();
  if (!isNew) return result.get();

  try {
    std::optional<std::string> contents = find(key);
    if (!contents) store(key, contents.emplace(make()));
    promise.set_value(std::move(*contents));
  } catch (...) {
    promise.set_exception(std::current_exception());
    lock.lock();
    inMemory_.erase(key);
    throw;
  }
  remember(key, result.get().size());
  return result.get();
}

void KernelCache::remember(const std::string& key, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  arrivals_.emplace_back(key, bytes);
  for (bytesInMemory_ += bytes; bytesInMemory_ > kMostBytesInMemory; arrivals_.pop_front()) {
    inMemory_.erase(arrivals_.front().first);
    bytesInMemory_ -= arrivals_.front().second;
  }
}

std::optional<std::string> KernelCache::find(const std::string& key) {
  const File folder(openFolder(false));
  if (!folder) return std::nullopt;
  const File file(openat(folder.descriptor(), fileName(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  // The folder may have been open to others once.
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode) || !isPrivate(status)) return std::nullopt;
  const std::optional<std::string> entry = file.readAll();
  if (!entry || entry->size() < kChecksumBytes) return std::nullopt;
  std::string contents = entry->substr(kChecksumBytes);
  if (!entry->starts_with(KernelCache::key({key, contents}))) return std::nullopt;
  futimens(file.descriptor(), nullptr);  // marks it as recently used
  return contents;
}

void KernelCache::store(const std::string& key, std::string_view contents) {
  const File folder(openFolder(true));
  if (!folder) return;
  const int at = folder.descriptor();
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  const std::string partial = fmt::format("{}-{}-{}{}", key, getpid(), now, kPartialSuffix);
  const File file(openat(at, partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return warnOnce(lastError());
  if (!file.writeAll(KernelCache::key({key, contents})) || !file.writeAll(contents) ||
      renameat(at, partial.c_str(), at, fileName(key).c_str()) != 0) {
    warnOnce(lastError());
    unlinkat(at, partial.c_str(), 0);
    return;
  }
  // Listing the folder is slow, so a process does it at its first store and then after each sixteenth of the capacity.
  const uint64_t step = capacityBytes_ / 16 + 1;
  const uint64_t before = storedBytes_.fetch_add(contents.size());
  if (before == 0 || before / step != (before + contents.size()) / step) trim(at);
}

std::optional<std::string> KernelCache::objection() const {
  const std::string itself = folder_ + "/.";  // which a file lacks
  struct stat status{};
  if (!makeFolders(folder_) || stat(itself.c_str(), &status) != 0 || access(itself.c_str(), R_OK | W_OK) != 0) {
    return lastError();
  }
  return isPrivate(status) ? std::nullopt : std::optional<std::string>(kNotPrivate);
}

int KernelCache::openFolder(bool create) {
  if (capacityBytes_ == 0) return -1;
  if (create && !makeFolders(folder_)) {
    warnOnce(lastError());
    return -1;
  }
  File folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat status{};
  if (!folder || fstat(folder.descriptor(), &status) != 0) {
    if (create) warnOnce(lastError());
    return -1;
  }
  if (!isPrivate(status)) {
    warnOnce(kNotPrivate);
    return -1;
  }
  return folder.release();
}

void KernelCache::warnOnce(std::string_view reason) {
  if (warned_.exchange(true)) return;
  warn("Compiled kernels are not cached in {}: {}. Set tornado.cache.dir to choose another folder.", folder_, reason);
}

void KernelCache::trim(int folder) const {
  File again(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  DIR* listing = again ? fdopendir(again.descriptor()) : nullptr;
  if (!listing) return;
  again.release();
  std::vector<std::tuple<time_t, long, uint64_t, std::string>> entries;
  while (const dirent* entry = readdir(listing)) {
    struct stat status{};
    if (fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    const std::string_view name = entry->d_name;
    if (name.ends_with(kSuffix)) {
      entries.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size, name);
    } else if (name.ends_with(kPartialSuffix) && time(nullptr) - status.st_mtim.tv_sec > kMostSecondsToWrite) {
      unlinkat(folder, entry->d_name, 0);
    }
  }
  closedir(listing);
  std::sort(entries.begin(), entries.end(), std::greater<>());
  uint64_t total = 0;
  for (const auto& [seconds, nanoseconds, bytes, name] : entries) {
    total += bytes;
    if (total > capacityBytes_) unlinkat(folder, name.c_str(), 0);
  }
}

}  // namespace tornado::runtime
