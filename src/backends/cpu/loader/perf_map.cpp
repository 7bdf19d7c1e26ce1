#include "backends/cpu/loader/perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

#include "support/file.h"
#include "support/log.h"
#include "support/options.h"

namespace tornado::cpu {
namespace {

class PerfMap {
 public:
  static PerfMap& ofThisProcess() {
    static auto* const map = [] {
      std::atexit([] { ofThisProcess().restore(); });
      return new PerfMap;
    }();
    return *map;
  }

  void add(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    const bool isFirst = lines_.empty();
    lines_ += line;
    if (!openFile().writeAll(line) && isFirst) warn("perf will not know kernels' names: {} cannot be written.", path_);
  }

 private:
  // The JVM's -XX:+DumpPerfMapAtExit replaces the file with its own methods.
  void restore() {
    if (getpid() != process_) return;
    const std::scoped_lock lock(mutex_);
    const File file = openFile();
    const std::string firstLine = lines_.substr(0, lines_.find('\n'));
    if (file.readAll().value_or("").find(firstLine) == std::string::npos) file.writeAll(lines_);
  }

  // Anyone can put a file or a link of that name there first.
  File openFile() const {
    File file(
        open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR));
    struct stat status{};
    const bool isOurs = fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode) &&
                        status.st_uid == geteuid() && status.st_nlink == 1;
    return isOurs ? std::move(file) : File();
  }

  const pid_t process_ = getpid();
  const std::string path_ = fmt::format("/tmp/perf-{}.map", process_);
  std::mutex mutex_;
  std::string lines_;
};

}  // namespace

// perf sets this variable for the command that it runs.
bool wantsPerfMap() { return std::getenv("PERF_BUILDID_DIR") != nullptr || Options::current().cpuPerfMap; }

void addToPerfMap(std::string_view name, std::span<const std::byte> code) {
  PerfMap::ofThisProcess().add(
      fmt::format("{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code.data()), code.size(), name));
}

}  // namespace tornado::cpu
