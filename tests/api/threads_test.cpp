// The library as a server uses it: from many threads at once, and until the process ends.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <thread>

#include "api/support.h"

namespace tornado::test {
namespace {

constexpr int kThreads = 16;
constexpr int kRounds = 10;
// Enough for the CPU device to share a launch among its own threads.
constexpr size_t kLength = 20'000;

// Starts `work(0)` up to `work(count - 1)` together, and waits for them.
void inThreads(int count, const std::function<void(int)>& work) {
  std::latch ready(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      ready.arrive_and_wait();
      EXPECT_NO_THROW(work(i)) << "in thread " << i;
    });
  }
}

Kernel adding(int32_t step) {
  return {"add",
          [step](const Array<int32_t>& data) { parallelFor(data.length(), [&](const Int& i) { data[i] += step; }); }};
}

ExecutionPlan planOf(const Kernel& kernel, Ints& data) {
  return ExecutionPlan(TaskGraph("g")
                           .transferToDevice(ToDevice::EveryExecution, data)
                           .task("t", kernel, data)
                           .transferToHost(ToHost::EveryExecution, data));
}

TEST(Threads, EachBuildsCompilesAndRunsItsOwnPlans) {
  inThreads(kThreads, [](int thread) {
    // Some threads want the same code at once, and others do not.
    const int32_t step = 1 + thread % 3;
    Ints data(kLength, thread);
    for (int plans = 0; plans < 2; ++plans) {
      ExecutionPlan plan = planOf(adding(step), data);
      plan.withCudaGraph(thread % 2 == 0).withProfiler(thread % 4 == 1);
      for (int round = 0; round < kRounds; ++round) plan.execute();
    }
    EXPECT_EQ(data, Ints(kLength, thread + 2 * kRounds * step));
  });
}

TEST(Threads, PlansShareAKernelAndTheArraysThatTheyOnlyRead) {
  const Ints onHost = countingFrom(0, kLength);
  const DeviceArray onDevice(onHost);
  inThreads(kThreads, [&](int thread) {
    Ints out(kLength);
    if (thread % 2 == 0) {
      affine()(1, onHost, out);
    } else {
      affine()(1, onDevice, out);
    }
    EXPECT_EQ(out, countingFrom(1, kLength));
  });
}

TEST(Threads, AFaultReachesOnlyTheThreadThatCausedIt) {
  inThreads(kThreads, [](int thread) {
    const Ints in(10 + thread, 1);
    Ints out(thread % 2 == 0 ? in.size() : in.size() + 1);
    for (int round = 0; round < 3; ++round) {
      if (thread % 2 == 0) {
        affine()(round, in, out);
        EXPECT_EQ(out, Ints(in.size(), round + 1));
      } else {
        EXPECT_TRUE(fails(TORNADO_KERNEL_FAULT, {"for length " + std::to_string(in.size())},
                          [&] { affine()(round, in, out); }));
      }
    }
  });
}

TEST(Threads, TakeTurnsAtOnePlan) {
  Ints data(kLength);
  ExecutionPlan plan = planOf(adding(1), data);
  inThreads(2, [&](int /*thread*/) {
    for (int round = 0; round < kRounds; ++round) plan.execute();
  });
  EXPECT_EQ(data, Ints(kLength, 2 * kRounds));
}

TEST(Threads, FreeingAPlansMemoryWaitsForItsExecution) {
  Ints data(kLength);
  ExecutionPlan plan = planOf(adding(1), data);
  inThreads(2, [&](int thread) {
    for (int round = 0; round < kRounds; ++round) {
      if (thread == 0) {
        plan.execute();
      } else {
        plan.freeDeviceMemory();
        std::this_thread::yield();
      }
    }
  });
  EXPECT_EQ(data, Ints(kLength, kRounds));
  EXPECT_EQ(plan.freeDeviceMemory().deviceBytes(), 0);
}

TEST(Threads, APlanOutlivesTheArrayKernelAndGraphThatAnotherReleases) {
  for (int round = 0; round < kRounds; ++round) {
    Ints out(kLength);
    auto in = std::make_unique<DeviceArray<int32_t>>(Ints(kLength, round));
    auto kernel = std::make_unique<Kernel>(Kernel::fromIr(affine().ir()));
    auto graph = std::make_unique<TaskGraph>("g");
    ExecutionPlan plan(graph->task("t", *kernel, *in, out, 2).transferToHost(ToHost::EveryExecution, out));
    inThreads(2, [&](int thread) {
      if (thread == 0) {
        plan.execute().execute();
      } else {
        graph.reset();
        kernel.reset();
        in.reset();
      }
    });
    EXPECT_EQ(out, Ints(kLength, 2 * round + 1));
  }
}

TEST(Threads, APlanOutlivesEachThreadThatUsedIt) {
  Ints data(kLength);
  std::optional<ExecutionPlan> plan;
  inThreads(1, [&](int /*thread*/) { plan = planOf(adding(1), data); });
  for (int round = 0; round < 3; ++round) inThreads(1, [&](int /*thread*/) { plan->execute(); });
  inThreads(1, [&](int /*thread*/) { plan.reset(); });
  EXPECT_EQ(data, Ints(kLength, 3));
}

// Streams are flushed last of all, so the other threads get time to stumble over whatever exit() has destroyed.
void lingerAtTheEndOfExit() {
  const auto slowly = [](void* /*cookie*/, const char* /*bytes*/, size_t count) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    return static_cast<ssize_t>(count);
  };
  std::fputc('.', fopencookie(nullptr, "w", {nullptr, slowly, nullptr, nullptr}));
}

// Some threads keep executing, and the others keep compiling kernels that no cache has.
[[noreturn]] void exitWhileThreadsWork(int status) {
  constexpr int kBusy = 4;
  static std::atomic<int> started = 0;
  unsetenv("POCL_WORK_GROUP_SPECIALIZATION");  // so that PoCL also compiles at launches, as it does for users
#ifdef __SANITIZE_ADDRESS__
  // OpenCL's drivers are tried in a forked child, which hangs if another thread held the sanitizer's allocator.
  static_cast<void>(Device::all());
#endif
  for (int thread = 0; thread < kBusy; ++thread) {
    std::thread([thread] {
      Ints data(kLength);
      for (auto step = static_cast<int32_t>(getpid()), round = 0;; ++round) {
        planOf(adding(thread % 2 == 0 ? 1 : step + thread * 1000 + round), data).execute().execute();
        if (round == 0) ++started;
      }
    }).detach();
  }
  while (started < kBusy) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  lingerAtTheEndOfExit();
  std::exit(status);
}

TEST(Threads, MayBeAtWorkWhenTheProcessExits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
#ifdef __SANITIZE_THREAD__
  // The exit may come between the end of a compiling thread and its join.
  const char* options = std::getenv("TSAN_OPTIONS");
  setenv("TSAN_OPTIONS", (std::string(options != nullptr ? options : "") + ":report_thread_leaks=0").c_str(), 1);
#endif
  // In the second process, the threads that repeat one kernel find it cached, and race ahead of the first compilation.
  for (int run = 0; run < 2; ++run) EXPECT_EXIT(exitWhileThreadsWork(42), testing::ExitedWithCode(42), "");
}

}  // namespace
}  // namespace tornado::test
