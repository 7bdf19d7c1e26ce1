#include "runtime/compile_jobs.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <latch>
#include <thread>

#include "support/file.h"

namespace tornado::runtime {
namespace {

using namespace std::chrono_literals;

// Waits for the text.
void readThrough(const File& file, std::string_view text) {
  std::string seen;
  for (char letter = 0; !seen.ends_with(text); seen += letter) ASSERT_EQ(read(file.descriptor(), &letter, 1), 1);
}

TEST(CompileJobs, TheyRunAtOnce) {
  std::latch allStarted(3);
  const auto failures = runCompileJobs(3, [&](size_t) { allStarted.arrive_and_wait(); }, 3);
  EXPECT_EQ(failures, std::vector<std::exception_ptr>(3));
}

TEST(CompileJobs, AFailureStopsNoOtherJob) {
  std::vector<size_t> ran;
  const auto job = [&](size_t i) {
    ran.push_back(i);
    if (i == 1) throw std::runtime_error("no");
  };
  const auto failures = runCompileJobs(3, job, 1);
  EXPECT_EQ(ran, (std::vector<size_t>{0, 1, 2}));
  EXPECT_TRUE(!failures[0] && failures[1] && !failures[2]);
}

TEST(CompileJobs, ATerminalSeesTheProgressAndThenAnEmptyLine) {
  const File screen(posix_openpt(O_RDWR | O_NOCTTY));
  if (!screen || unlockpt(screen.descriptor()) != 0) GTEST_SKIP() << "no pseudo-terminal";
  const File terminal(open(ptsname(screen.descriptor()), O_WRONLY | O_NOCTTY));
  ASSERT_TRUE(terminal);
  const auto job = [&](size_t i) {
    if (i == 1) readThrough(screen, "1 of 2 done");
  };
  runCompileJobs(2, job, 1, {terminal.descriptor(), 0ms});
  ASSERT_TRUE(terminal.writeAll("next"));
  readThrough(screen, "\r\033[Knext");
}

TEST(CompileJobs, APipeSeesNothing) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const File reading(ends[0]);
  runCompileJobs(1, [](size_t) { std::this_thread::sleep_for(20ms); }, 1, {File(ends[1]).descriptor(), 0ms});
  EXPECT_EQ(reading.readAll(), "");
}

}  // namespace
}  // namespace tornado::runtime
