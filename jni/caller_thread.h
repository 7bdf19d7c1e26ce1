// Lets work run on a large stack while the Java thread that asked for it answers its questions. Attaching the worker
// to the JVM instead would deadlock if the caller is initialising a class, or holds a class loader's lock.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <optional>

namespace tornado::jni {

class CallerThread {
 public:
  // Runs `work` on another thread, serving its calls to ask(). What it throws is thrown again here.
  void serve(const std::function<void()>& work);

  // From `work`: runs `question` on the thread that called serve().
  template <typename Question>
  auto ask(const Question& question) {
    std::optional<decltype(question())> answer;
    post([&] { answer.emplace(question()); });
    return std::move(*answer);
  }

 private:
  void post(const std::function<void()>& errand);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::packaged_task<void()> errand_;
  bool done_ = false;
};

}  // namespace tornado::jni
