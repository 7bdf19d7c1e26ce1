#include "jni/caller_thread.h"

#include <thread>

#include "support/large_stack.h"

namespace tornado::jni {

void CallerThread::serve(const std::function<void()>& work) {
  std::packaged_task<void()> job([&] { runOnLargeStack(work); });
  done_ = false;
  std::thread worker([&] {
    job();
    const std::scoped_lock lock(mutex_);
    done_ = true;
    changed_.notify_one();
  });
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return done_ || errand_.valid(); });
    if (done_) break;
    std::packaged_task<void()> errand = std::move(errand_);
    lock.unlock();
    errand();
  }
  worker.join();
  job.get_future().get();
}

void CallerThread::post(const std::function<void()>& errand) {
  std::future<void> outcome;
  {
    const std::scoped_lock lock(mutex_);
    errand_ = std::packaged_task<void()>(errand);
    outcome = errand_.get_future();
  }
  changed_.notify_one();
  outcome.get();
}

}  // namespace tornado::jni
