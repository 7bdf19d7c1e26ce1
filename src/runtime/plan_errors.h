// Errors of a plan that a front end tells apart, and a way to say what an error was about.
#pragma once

#include <string>

#include "support/error.h"

namespace tornado::runtime {

// The plan's own limit, as opposed to the device's.
class MemoryLimitExceeded : public Error {
 public:
  explicit MemoryLimitExceeded(const std::string& message) : Error(ErrorKind::OutOfMemory, message) {}
};

// From Array::checkAlive().
class FreedArray : public Error {
 public:
  explicit FreedArray(const std::string& message) : Error(ErrorKind::InvalidArgument, message) {}
};

// An argument that no device can use. Unless a Fallback takes the task, it counts as the caller's mistake.
class UnusableArgument : public Error {
 public:
  explicit UnusableArgument(const std::string& message) : Error(ErrorKind::Unsupported, message) {}
};

// Runs `work`. An Error from it keeps its class, and gets "<what> <name>: " in front of its message.
template <typename Work>
decltype(auto) concerning(std::string_view what, std::string_view name, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    static_cast<std::runtime_error&>(error) = std::runtime_error(fmt::format("{} {}: {}", what, name, error.what()));
    throw;
  }
}

}  // namespace tornado::runtime
