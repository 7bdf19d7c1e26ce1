#include "runtime/kernel_cache.h"

#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

#include "support/file.h"
#include "support/log.h"

namespace tornado::runtime {
namespace {

namespace fs = std::filesystem;

class KernelCacheTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = temporaryFolder() + "/kernel-cache-test-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    root_ = pattern;
    folder_ = root_ / "new" / "kernels";
    warnings().clear();
    setLogSink([](Stream, std::string_view text) { warnings().emplace_back(text); });
  }

  void TearDown() override {
    setLogSink(nullptr);
    fs::remove_all(root_);
  }

  static std::vector<std::string>& warnings() {
    static std::vector<std::string> all;
    return all;
  }

  fs::path fileOf(const std::string& key) const {
    for (const fs::path& path : fs::directory_iterator(folder_)) {
      if (path.stem() == key) return path;
    }
    return {};
  }

  fs::path root_;
  fs::path folder_;
};

TEST_F(KernelCacheTest, AKeyDependsOnEachPartAndOnWhereItEnds) {
  EXPECT_EQ(KernelCache::key({"ab", "c"}), KernelCache::key({"ab", "c"}));
  EXPECT_NE(KernelCache::key({"ab", "c"}), KernelCache::key({"a", "bc"}));
  EXPECT_NE(KernelCache::key({"ab", "c"}), KernelCache::key({"c", "ab"}));
  EXPECT_EQ(KernelCache::key({}).size(), 32);
}

TEST_F(KernelCacheTest, AnotherCacheFindsWhatOneStored) {
  const std::string contents = std::string(200'000, '\0') + "end";
  EXPECT_FALSE(KernelCache(folder_).find("a"));
  KernelCache(folder_).store("a", contents);
  EXPECT_EQ(KernelCache(folder_).find("a"), contents);
  EXPECT_FALSE(KernelCache(folder_).find("b"));
  EXPECT_TRUE(warnings().empty());
}

TEST_F(KernelCacheTest, ADamagedOrMisplacedEntryIsAMiss) {
  KernelCache cache(folder_);
  for (const char* key : {"cut", "longer", "empty", "other", "intact"}) cache.store(key, "machine code");
  fs::resize_file(fileOf("cut"), fs::file_size(fileOf("cut")) - 1);
  std::ofstream(fileOf("longer"), std::ios::app) << "!";
  fs::resize_file(fileOf("empty"), 0);
  fs::copy_file(fileOf("intact"), fileOf("other"), fs::copy_options::overwrite_existing);
  for (const char* key : {"cut", "longer", "empty", "other"}) EXPECT_FALSE(cache.find(key)) << key;
  cache.store("cut", "again");
  EXPECT_EQ(cache.find("cut"), "again");
}

TEST_F(KernelCacheTest, AFolderThatOthersCanWriteToIsNotTrusted) {
  KernelCache cache(folder_);
  cache.store("a", "code");
  fs::permissions(folder_, fs::perms::others_write, fs::perm_options::add);
  EXPECT_FALSE(cache.find("a"));
  EXPECT_EQ(warnings().size(), 1);
}

TEST_F(KernelCacheTest, AnUnusableFolderIsOneWarning) {
  std::ofstream(root_ / "new") << "a file";
  KernelCache cache(folder_);
  cache.store("a", "code");
  cache.store("b", "code");
  EXPECT_FALSE(cache.find("a"));
  ASSERT_EQ(warnings().size(), 1);
  EXPECT_NE(warnings()[0].find(folder_.string()), std::string::npos);
}

TEST_F(KernelCacheTest, TheLeastRecentlyUsedEntriesGoFirst) {
  KernelCache cache(folder_, 2500);
  const std::string contents(1000, 'x');
  for (const char* key : {"used", "unused"}) {
    cache.store(key, contents);
    fs::last_write_time(fileOf(key), fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  EXPECT_TRUE(cache.find("used"));
  cache.store("new", contents);
  EXPECT_FALSE(cache.find("unused"));
  EXPECT_TRUE(cache.find("used"));
  EXPECT_TRUE(cache.find("new"));
}

TEST_F(KernelCacheTest, ReadersNeverMissWhileOthersRewriteAnEntry) {
  KernelCache cache(folder_);
  const std::string contents(100'000, 'x');
  cache.store("a", contents);
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 20; ++i) {
        cache.store("a", contents);
        EXPECT_TRUE(cache.find("a") == contents);
      }
    });
  }
}

TEST_F(KernelCacheTest, ThreadsThatWantOneKeyMakeItOnce) {
  KernelCache cache(folder_, 0);
  std::atomic<int> made = 0;
  std::latch allAsk(4);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      allAsk.arrive_and_wait();
      EXPECT_EQ(cache.obtain("a", [&] { return std::to_string(++made); }), "1");
    });
  }
  threads.clear();
  EXPECT_EQ(made, 1);
  EXPECT_FALSE(fs::exists(folder_));
  EXPECT_TRUE(warnings().empty());
}

TEST_F(KernelCacheTest, AnotherProcessObtainsWhatOneMade) {
  EXPECT_EQ(KernelCache(folder_).obtain("a", [] { return "first"; }), "first");
  EXPECT_EQ(KernelCache(folder_).obtain("a", [] { return "second"; }), "first");
}

TEST_F(KernelCacheTest, AFailureIsNotKept) {
  KernelCache cache(folder_);
  EXPECT_THROW(cache.obtain("a", []() -> std::string { throw std::runtime_error("no"); }), std::runtime_error);
  EXPECT_EQ(cache.obtain("a", [] { return "code"; }), "code");
}

TEST_F(KernelCacheTest, MemoryKeepsOnlyTheNewestEntries) {
  KernelCache cache(folder_, 0);
  for (const char* key : {"old", "new"}) cache.obtain(key, [] { return std::string(20 << 20, 'x'); });
  EXPECT_EQ(cache.obtain("new", [] { return "again"; }).size(), 20 << 20);
  EXPECT_EQ(cache.obtain("old", [] { return "again"; }), "again");
}

}  // namespace
}  // namespace tornado::runtime
