#include "runtime/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/json.h"
#include "support/file.h"
#include "support/log.h"

namespace tornado::runtime {
namespace {

constexpr std::string_view kOpening = "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n";
constexpr std::string_view kClosing = "\n]}\n";

// The host and each device are a "process", and threads and lanes are its "threads".
class TraceFile {
 public:
  explicit TraceFile(std::string path) : path_(std::move(path)) {
    file_ = File(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file_) giveUp();
  }

  void write(const TraceEvent& event) {
    const bool isHost = event.device.empty();
    const auto [process, isNew] = processes_.try_emplace(event.device, processes_.size() + 1);
    const size_t pid = process->second;
    const size_t tid =
        isHost ? threads_.try_emplace(std::this_thread::get_id(), threads_.size()).first->second : event.lane;
    if (isNew) name("process_name", pid, tid, isHost ? "Host" : event.device);
    if (tracks_.emplace(pid, tid).second) {
      name("thread_name", pid, tid, fmt::format("{} {}", isHost ? "Thread" : "Stream", tid));
    }
    append(fmt::format(R"({{"ph": "X", "name": {}, "cat": {}, "pid": {}, "tid": {}, "ts": {:.3f}, "dur": {:.3f}{}}})",
                       jsonString(event.name), jsonString(event.category), pid, tid + 1, microseconds(event.start),
                       microseconds(event.nanos),
                       event.bytes != 0 ? fmt::format(R"(, "args": {{"bytes": {}}})", event.bytes) : ""));
  }

 private:
  static double microseconds(int64_t nanos) { return static_cast<double>(nanos) / 1000; }

  void name(std::string_view what, size_t pid, size_t tid, std::string_view text) {
    append(fmt::format(R"({{"ph": "M", "name": "{}", "pid": {}, "tid": {}, "args": {{"name": {}}}}})", what, pid,
                       tid + 1, jsonString(text)));
  }

  // Over the closing brackets, which follow it again.
  void append(std::string_view entry) {
    if (!file_) return;
    const std::string text = fmt::format("{}{}{}", std::exchange(separator_, ",\n"), entry, kClosing);
    if (!file_.writeAll(text) || lseek(file_.descriptor(), -static_cast<off_t>(kClosing.size()), SEEK_CUR) < 0) {
      giveUp();
    }
  }

  void giveUp() {
    warn("Cannot write the trace {}: {}", path_, std::generic_category().message(errno));
    file_ = File();
  }

  std::string path_;
  File file_;
  std::string_view separator_ = kOpening;
  std::map<std::string, size_t> processes_;
  std::map<std::thread::id, size_t> threads_;
  std::set<std::pair<size_t, size_t>> tracks_;
};

struct TraceFiles {
  std::mutex mutex;
  std::map<std::string, TraceFile> byPath;
};

}  // namespace

void writeTrace(const std::string& path, const TraceEvent& event) {
  // Never destroyed, as a plan may run while the process exits.
  static auto* const files = new TraceFiles;
  const std::scoped_lock lock(files->mutex);
  files->byPath.try_emplace(path, path).first->second.write(event);
}

}  // namespace tornado::runtime
