#include "jni/java_log.h"

#include <atomic>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "jni/jvm.h"

namespace tornado::jni {
namespace {

struct Backlog {
  std::mutex mutex;
  std::vector<std::pair<Stream, std::string>> entries;
  std::atomic<bool> isEmpty = true;
};

Backlog& backlog() {
  static auto* instance = new Backlog;  // outlives threads that still run at exit
  return *instance;
}

}  // namespace

void logToJava(Stream stream, std::string_view text) {
  {
    const std::scoped_lock lock(backlog().mutex);
    backlog().entries.emplace_back(stream, text);
    backlog().isEmpty = false;
  }
  if (env() != nullptr) flushLog();
}

void flushLog() noexcept {
  try {
    if (backlog().isEmpty) return;
    std::unique_lock lock(backlog().mutex);
    const auto entries = std::exchange(backlog().entries, {});
    backlog().isEmpty = true;
    lock.unlock();

    static const Upcall<void(jboolean, jobject)> log("log", "(Z[B)V");
    for (const auto& [stream, text] : entries) {
      const LocalFrame frame;
      log(stream == Stream::Error ? JNI_TRUE : JNI_FALSE, toBytes(text));
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): there is nowhere left to report a failure to print
  }
}

}  // namespace tornado::jni
