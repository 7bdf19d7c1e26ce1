#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "simulator/simulator.h"

namespace tornado::sim {

// Unwinds to the driver entry point, which returns the code.
class Error : public std::runtime_error {
 public:
  Error(CUresult code, const std::string& message) : std::runtime_error(message), code_(code) {}
  CUresult code() const { return code_; }

 private:
  CUresult code_;
};

std::string formatText(fmt::string_view format, fmt::format_args args);

template <typename... Args>
std::string text(fmt::format_string<Args...> format, Args&&... args) {
#if FMT_VERSION >= 100000
  return formatText(format.get(), fmt::make_format_args(args...));
#else
  return formatText(format, fmt::make_format_args(args...));
#endif
}

template <typename... Args>
[[noreturn, gnu::cold]] void fail(CUresult code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, text(format, std::forward<Args>(args)...));
}

}  // namespace tornado::sim
