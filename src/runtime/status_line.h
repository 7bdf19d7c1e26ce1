// One line on a terminal, which each text replaces and which is gone in the end. It bypasses the log, as it must not
// reach a file.
#pragma once

#include <unistd.h>

#include <string>
#include <string_view>

namespace tornado::runtime {

class StatusLine {
 public:
  explicit StatusLine(int descriptor) : descriptor_(descriptor) {}
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() {
    if (isShown_) send(kErase);
  }

  void show(const std::string& text) {
    if (isatty(descriptor_) != 0) isShown_ |= send(std::string(kErase) + text);
  }

 private:
  static constexpr std::string_view kErase = "\r\033[K";

  bool send(std::string_view text) const { return write(descriptor_, text.data(), text.size()) > 0; }

  int descriptor_;
  bool isShown_ = false;
};

}  // namespace tornado::runtime
