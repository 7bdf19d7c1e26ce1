#include "backends/cpu/loader/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/error.h"

namespace tornado::cpu {

size_t Pages::pageBytes() { return sysconf(_SC_PAGESIZE); }

Pages::Pages(size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail(ErrorKind::OutOfMemory, "The CPU device cannot map {} bytes for a kernel.", bytes);
  memory_ = {static_cast<std::byte*>(start), bytes};
}

Pages::~Pages() {
  constexpr int kInPlace = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
  if (retiresAddresses_ && mmap(memory_.data(), memory_.size(), PROT_NONE, kInPlace, -1, 0) != MAP_FAILED) return;
  munmap(memory_.data(), memory_.size());
}

void Pages::makeExecutable(size_t bytes) {
  if (mprotect(memory_.data(), bytes, PROT_READ | PROT_EXEC) != 0) {
    const int cause = errno;
    fail(cause == ENOMEM ? ErrorKind::OutOfMemory : ErrorKind::Device,
         "The CPU device cannot make a kernel's memory executable: {}.", std::generic_category().message(cause));
  }
  char* start = reinterpret_cast<char*>(memory_.data());
  __builtin___clear_cache(start, start + bytes);
}

}  // namespace tornado::cpu
