#include "backends/cpu/machine.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <thread>

#include "support/file.h"
#include "support/options.h"

namespace tornado::cpu {
namespace {

// The kernel makes /proc/cpuinfo as it is read, which is slow with many cores.
std::string readStart(const char* path) {
  const File file(open(path, O_RDONLY | O_CLOEXEC));
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(read(file.descriptor(), text.data(), text.size()), 0));
  return text;
}

std::string processorFact(std::string_view label) {
  for (const std::string& line : splitWords(readStart("/proc/cpuinfo"), "\n")) {
    if (line.starts_with(label)) return fmt::format("{}", fmt::join(splitWords(line.substr(line.find(':') + 1)), " "));
  }
  return {};
}

int64_t leadingNumber(const std::string& text) {
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

std::string processorName() {
  const std::string name = processorFact("model name");
  return name.empty() ? "x86-64 processor" : name;
}

int clockMegahertz() { return static_cast<int>(leadingNumber(processorFact("cpu MHz"))); }

int64_t physicalMemoryBytes() { return int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }

int usableCores() {
  cpu_set_t allowed;
  int64_t cores = std::thread::hardware_concurrency();
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  if (const Words limit = splitWords(readStart("/sys/fs/cgroup/cpu.max")); limit.size() == 2) {
    const int64_t quota = leadingNumber(limit[0]);
    const int64_t period = leadingNumber(limit[1]);
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

}  // namespace tornado::cpu
