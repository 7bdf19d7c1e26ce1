#include "support/large_stack.h"

#include <pthread.h>

#include <exception>
#include <system_error>

#include "support/error.h"

namespace tornado {
namespace {

thread_local bool hasLargeStack = false;

struct Job {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

void* run(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  hasLargeStack = true;
  try {
    job.work();
  } catch (...) {
    job.failure = std::current_exception();
  }
  return nullptr;
}

}  // namespace

void runOnLargeStack(const std::function<void()>& work) {
  if (hasLargeStack) return work();
  Job job{work, nullptr};
  // std::thread cannot be given a stack size.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kLargeStackBytes);
  pthread_t thread;
  const int status = pthread_create(&thread, &attributes, run, &job);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    fail(ErrorKind::OutOfMemory, "Cannot start a compiler thread with a stack of {} MB: {}", kLargeStackBytes >> 20,
         std::generic_category().message(status));
  }
  pthread_join(thread, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace tornado
