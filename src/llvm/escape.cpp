#include "llvm/escape.h"

#include <llvm-c/ErrorHandling.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <new>

namespace tornado::llvm {
namespace {

// LLVM is built without exceptions, so throwing through it would clean up no more than a jump does.
thread_local std::jmp_buf* wayOut = nullptr;
thread_local std::array<char, 2048> lastWords;

void escape(const char* reason) {
  if (wayOut == nullptr) return;
  std::snprintf(lastWords.data(), lastWords.size(), "%s", reason);
  std::longjmp(*wayOut, 1);
}

}  // namespace

void interceptFatalErrors() { LLVMInstallFatalErrorHandler(escape); }

const char* runOrEscape(const std::function<void()>& work) {
  std::jmp_buf here;
  if (setjmp(here) != 0) {
    wayOut = nullptr;
    return lastWords.data();
  }
  wayOut = &here;
  try {
    work();
  } catch (const std::bad_alloc&) {
    escape("out of memory");
  }
  wayOut = nullptr;
  return nullptr;
}

}  // namespace tornado::llvm

// The C API has no handler for a failed malloc(), after which LLVM aborts.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses the names
extern "C" {
[[noreturn]] void __real_abort();

[[noreturn]] void __wrap_abort() {
  tornado::llvm::escape("it gave up, most likely for lack of memory");
  __real_abort();
}
}
// NOLINTEND(bugprone-reserved-identifier)
