// The one exception type that the library throws. It never crosses the C or JNI boundary.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace tornado {

// Decides which exception a Java or C++ caller sees.
enum class ErrorKind {
  Unsupported,      // a kernel that cannot be compiled; the JVM may run it instead
  InvalidArgument,  // the caller's mistake
  Unavailable,      // a driver, library or compiler that is missing
  OutOfMemory,
  Device,    // the driver or the device compiler failed
  Internal,  // our own bug
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tornado
