// A release of CUDA, as the driver and NVRTC report theirs.
#pragma once

#include <fmt/format.h>

#include <compare>
#include <string>

namespace tornado::cuda {

struct Version {
  int major = 0;
  int minor = 0;

  auto operator<=>(const Version&) const = default;
  std::string text() const { return fmt::format("{}.{}", major, minor); }
};

}  // namespace tornado::cuda
