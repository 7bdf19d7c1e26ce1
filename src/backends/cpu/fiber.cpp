#include "backends/cpu/fiber.h"

#include <sys/mman.h>

#include <new>

#include "support/error.h"

extern "C" {
void tornado_switch_stacks(void** save, void* load);
void tornado_start_fiber();
}

asm(R"(
  .pushsection .text
  .p2align 4
  .hidden tornado_switch_stacks, tornado_start_fiber
  .globl tornado_switch_stacks, tornado_start_fiber
tornado_switch_stacks:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
tornado_start_fiber:
  .cfi_startproc
  .cfi_undefined %rip
  mov %r12, %rdi
  call *%rbx
  ud2
  .cfi_endproc
  .popsection
)");

namespace tornado::cpu {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kGuardBytes = 16 * kPage;

// What tornado_switch_stacks pops.
struct SavedRegisters {
  void* r15;
  void* r14;
  void* r13;
  void* r12;
  void (*rbx)(void*);
  void* rbp;
  void (*returnAddress)();
};

}  // namespace

void Fiber::prepare(std::byte* stackTop, void (*entry)(void*), void* argument) {
  stackPointer_ = new (stackTop - sizeof(SavedRegisters))
      SavedRegisters{.r12 = argument, .rbx = entry, .returnAddress = tornado_start_fiber};
}

void Fiber::switchTo(const Fiber& other) { tornado_switch_stacks(&stackPointer_, other.stackPointer_); }

void Stacks::reserve(size_t count, size_t bytesEach) {
  // An odd number of cache lines apart, so that the stacks' tops do not compete for the same cache sets.
  constexpr size_t kStagger = 7 * 64;
  stride_ = (bytesEach + kPage - 1) / kPage * kPage + kStagger;
  const size_t needed = (count * stride_ / kPage + 1) * kPage + kGuardBytes;
  if (needed <= bytes_) return;
  release();
  void* start = mmap(nullptr, needed, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    fail(ErrorKind::OutOfMemory, "The CPU device cannot allocate {} bytes for a kernel's private arrays.", needed);
  }
  madvise(start, needed, MADV_NOHUGEPAGE);
  mprotect(start, kGuardBytes, PROT_NONE);
  start_ = static_cast<std::byte*>(start);
  bytes_ = needed;
}

void Stacks::release() {
  if (start_) munmap(start_, bytes_);
  start_ = nullptr;
  bytes_ = 0;
}

}  // namespace tornado::cpu
