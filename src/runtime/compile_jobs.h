// Runs compilations side by side, and tells whoever waits at a terminal how far they are.
#pragma once

#include <unistd.h>

#include <chrono>
#include <exception>
#include <functional>
#include <vector>

namespace tornado::runtime {

struct ProgressDisplay {
  int descriptor = STDERR_FILENO;  // nothing is shown unless it is a terminal
  std::chrono::milliseconds delay{2000};
};

// Calls `job` with each number below `count`, on up to `threads` threads with large stacks, or one for each core if
// that is 0. Returns what each call threw, if anything.
std::vector<std::exception_ptr> runCompileJobs(size_t count, const std::function<void(size_t)>& job, int threads,
                                               const ProgressDisplay& display = {});

}  // namespace tornado::runtime
