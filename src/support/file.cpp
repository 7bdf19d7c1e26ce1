#include "support/file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace tornado {

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<std::string> File::readAll() const {
  constexpr size_t kChunk = 1 << 16;
  std::string bytes;
  for (;;) {
    const size_t size = bytes.size();
    bytes.resize(size + kChunk);
    const ssize_t count = read(descriptor_, bytes.data() + size, kChunk);
    if (count < 0 && errno != EINTR) return std::nullopt;
    bytes.resize(count < 0 ? size : size + count);
    if (count == 0) return bytes;
  }
}

bool File::writeAll(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

std::string temporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

}  // namespace tornado
