#include "backends/cpu/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "backends/cpu/machine.h"
#include "support/options.h"

namespace tornado::cpu {
namespace {

// Launches come in bursts, and waking a thread takes longer than many of them run.
template <typename Ready>
void spinBriefly(const Ready& ready) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (!ready() && std::chrono::steady_clock::now() < deadline) __builtin_ia32_pause();
}

// The mutex is held only for moments, but a thread that finds it taken would go to sleep at once.
std::unique_lock<std::mutex> lockEagerly(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) spinBriefly([&] { return lock.try_lock(); });
  if (!lock) lock.lock();
  return lock;
}

}  // namespace

ThreadPool& ThreadPool::standard() {
  // Never destroyed: other threads may still launch kernels while the process exits.
  static auto* pool = [] {
    const int chosen = Options::current().cpuThreads;
    return new ThreadPool(chosen > 0 ? chosen : usableCores());
  }();
  return *pool;
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  jobPublished_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::run(Job& job) {
  const bool shared = job.count > 1 && threads_ > 1;
  if (shared) publish(job);
  work(job);
  if (shared) {
    std::unique_lock lock = lockEagerly(mutex_);
    withdraw(job);
    lock.unlock();
    spinBriefly([&] { return job.helpers == 0; });
    lock = lockEagerly(mutex_);
    helperLeft_.wait(lock, [&] { return job.helpers == 0; });
  }
  if (job.error) std::rethrow_exception(job.error);
}

void ThreadPool::publish(Job& job) {
  const size_t wanted = std::min<size_t>(job.count, threads_) - 1;
  {
    const std::unique_lock lock = lockEagerly(mutex_);
    try {
      while (workers_.size() < wanted) workers_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): those that did start can do the job
    }
    jobs_.push_back(&job);
    hasJobs_ = true;
  }
  if (wanted + 1 == static_cast<size_t>(threads_)) return jobPublished_.notify_all();
  for (size_t i = 0; i < wanted; ++i) jobPublished_.notify_one();
}

void ThreadPool::work(Job& job) {
  try {
    for (size_t index = job.next++; index < job.count; index = job.next++) job.call(job.context, index);
  } catch (...) {
    job.next = job.count;
    const std::lock_guard lock(mutex_);
    job.error = std::current_exception();
  }
}

// Called with the mutex held, once all of the job's tasks have started.
void ThreadPool::withdraw(Job& job) {
  std::erase(jobs_, &job);
  hasJobs_ = !jobs_.empty();
}

void ThreadPool::serve() {
  pthread_setname_np(pthread_self(), "tornado-cpu");
  for (;;) {
    spinBriefly([&] { return hasJobs_.load(); });
    std::unique_lock lock = lockEagerly(mutex_);
    jobPublished_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    Job& job = *jobs_.front();
    ++job.helpers;
    lock.unlock();
    work(job);
    lock = lockEagerly(mutex_);
    withdraw(job);
    if (--job.helpers == 0) helperLeft_.notify_all();
  }
}

}  // namespace tornado::cpu
