#include "runtime/compile_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "runtime/status_line.h"
#include "support/large_stack.h"

namespace tornado::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kRefreshInterval{200};

}  // namespace

std::vector<std::exception_ptr> runCompileJobs(size_t count, const std::function<void(size_t)>& job, int threads,
                                               const ProgressDisplay& display) {
  std::vector<std::exception_ptr> failures(count);
  if (count == 0) return failures;
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  const std::function<void()> work = [&] {
    for (size_t i = next++; i < count; i = next++, ++done) {
      try {
        job(i);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
  };

  const Clock::time_point start = Clock::now();
  const size_t wanted = threads > 0 ? threads : std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<void>> workers(std::min(wanted, count));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, [&] { runOnLargeStack(work); });

  StatusLine line(display.descriptor);
  Clock::time_point refresh = start + display.delay;
  for (std::future<void>& worker : workers) {
    while (worker.wait_until(refresh) == std::future_status::timeout) {
      const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start).count();
      line.show(fmt::format("[tornado] Compiling kernels: {} of {} done, {} s", done.load(), count, seconds));
      refresh = Clock::now() + kRefreshInterval;
    }
    worker.get();
  }
  return failures;
}

}  // namespace tornado::runtime
