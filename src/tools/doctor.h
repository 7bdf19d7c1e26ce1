// `tornado doctor`: looks for what the backends need, in the way that they do.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/options.h"

namespace tornado::tools {

struct Finding {
  // In the order of the Java enum of the same name.
  enum class State : uint8_t {
    Good,
    Missing,  // and a machine can do without it
    Broken,
  };
  State state = State::Good;
  std::string subject;
  std::string text;  // unless it is good: where it was looked for, and how to mend it
};

std::vector<Finding> examine(const Options& options);

}  // namespace tornado::tools
