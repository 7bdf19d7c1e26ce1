// How a step says that it does not apply. The scheduler then undoes whatever the step had changed.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace tornado::passes {

// The message completes "it does not apply, because ...".
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void refuse(std::string_view why) { throw Refusal(std::string(why)); }

inline void require(bool condition, std::string_view why) {
  if (!condition) refuse(why);
}

}  // namespace tornado::passes
