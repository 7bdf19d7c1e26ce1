// An open file, and where to put temporary ones.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tornado {

// Owns a descriptor. A negative one, as a failed open() gives, is no file. Failures leave their cause in errno.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(other.release()) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

  // From the current position to the end.
  std::optional<std::string> readAll() const;
  bool writeAll(std::string_view bytes) const;

 private:
  int descriptor_;
};

// TMPDIR, or else /tmp.
std::string temporaryFolder();

}  // namespace tornado
