// Lets work run on a large stack while the Java thread that asked for it answers its questions. It is that same thread,
// switching stacks: a translation asks hundreds of questions, and waking another thread for each took most of its time.
// Attaching a worker to the JVM would deadlock if the caller is initialising a class, or holds a class loader's lock.
#pragma once

#include <ucontext.h>

#include <exception>
#include <functional>
#include <optional>

namespace tornado::jni {

class CallerThread {
 public:
  // Runs `work` on another stack, serving its calls to ask(). What it throws is thrown again here.
  void serve(const std::function<void()>& work);

  // From `work`: runs `question` on the stack that called serve().
  template <typename Question>
  auto ask(const Question& question) {
    std::optional<decltype(question())> answer;
    post([&] { answer.emplace(question()); });
    return std::move(*answer);
  }

  // Whether this thread is now on such a stack, from which the JVM must not be called.
  static bool isAway();

 private:
  static void start();
  void post(const std::function<void()>& errand);
  void attempt(const std::function<void()>& action) noexcept;
  void rethrowFailure();

  ucontext_t home_{};
  ucontext_t away_{};
  const std::function<void()>* work_ = nullptr;
  const std::function<void()>* errand_ = nullptr;
  std::exception_ptr failure_;  // on its way to the other stack
};

}  // namespace tornado::jni
