// The threads that run kernels. Any number of callers share them, and each caller also works on its own job.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace tornado::cpu {

class ThreadPool {
 public:
  // The process's pool, of tornado.cpu.threads or else one thread a core.
  static ThreadPool& standard();

  // `threads` counts the caller. The others start when they are first needed.
  explicit ThreadPool(int threads) : threads_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int threads() const { return threads_; }

  // Calls task(0) to task(count - 1), starting them in that order, and waits. Throws what one of them threw.
  template <typename Task>
  void run(size_t count, const Task& task) {
    Job job{[](const void* context, size_t index) { (*static_cast<const Task*>(context))(index); }, &task, count};
    run(job);
  }

 private:
  struct Job {
    void (*call)(const void* context, size_t index);
    const void* context;
    size_t count;
    std::atomic<size_t> next = 0;
    std::atomic<int> helpers = 0;  // changed under the mutex
    std::exception_ptr error;
  };

  void run(Job& job);
  void publish(Job& job);
  void work(Job& job);
  void withdraw(Job& job);
  void serve();

  const int threads_;
  std::mutex mutex_;
  std::condition_variable jobPublished_;
  std::condition_variable helperLeft_;
  std::vector<Job*> jobs_;
  std::atomic<bool> hasJobs_ = false;  // for those who watch without the mutex
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace tornado::cpu
