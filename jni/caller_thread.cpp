#include "jni/caller_thread.h"

#include <sys/mman.h>

#include <memory>
#include <utility>

#include "support/error.h"
#include "support/large_stack.h"

namespace tornado::jni {
namespace {

constexpr size_t kGuardBytes = 64 << 10;

thread_local CallerThread* working = nullptr;

struct Unmap {
  void operator()(void* stack) const { munmap(stack, kLargeStackBytes); }
};

std::unique_ptr<void, Unmap> newStack() {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
  void* stack = mmap(nullptr, kLargeStackBytes, PROT_READ | PROT_WRITE, kFlags, -1, 0);
  if (stack == MAP_FAILED) fail(ErrorKind::OutOfMemory, "Cannot get a stack of {} MB", kLargeStackBytes >> 20);
  mprotect(stack, kGuardBytes, PROT_NONE);
  // Or the first touch would clear a whole huge page.
  madvise(stack, kLargeStackBytes, MADV_NOHUGEPAGE);
  return std::unique_ptr<void, Unmap>(stack);
}

}  // namespace

bool CallerThread::isAway() { return working != nullptr; }

void CallerThread::serve(const std::function<void()>& work) {
  const auto stack = newStack();
  getcontext(&away_);
  away_.uc_stack = {.ss_sp = stack.get(), .ss_flags = 0, .ss_size = kLargeStackBytes};
  away_.uc_link = &home_;
  makecontext(&away_, start, 0);
  work_ = &work;
  for (;;) {
    working = this;
    swapcontext(&home_, &away_);
    working = nullptr;
    if (errand_ == nullptr) break;
    attempt(*std::exchange(errand_, nullptr));
  }
  rethrowFailure();
}

void CallerThread::start() { working->attempt(*working->work_); }

void CallerThread::post(const std::function<void()>& errand) {
  errand_ = &errand;
  swapcontext(&away_, &home_);
  rethrowFailure();
}

// No exception may unwind from one stack into the other.
void CallerThread::attempt(const std::function<void()>& action) noexcept {
  try {
    action();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void CallerThread::rethrowFailure() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace tornado::jni
