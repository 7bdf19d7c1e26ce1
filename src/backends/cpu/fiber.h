// Kernels run on stacks of our own: their private arrays never weigh on a JVM thread's, and a kernel can stop at a
// barrier anywhere in its control flow. (swapcontext would make two system calls at every switch.)
#pragma once

#include <cstddef>

namespace tornado::cpu {

// Where a stack that is not running left off.
class Fiber {
 public:
  // When first switched to, calls `entry`, which must not return.
  void prepare(std::byte* stackTop, void (*entry)(void* argument), void* argument);
  // Leaves the running code in this fiber, and continues the other.
  void switchTo(const Fiber& other);

 private:
  void* stackPointer_ = nullptr;
};

// Address space for some stacks; only the pages that are touched take memory.
class Stacks {
 public:
  Stacks() = default;
  Stacks(const Stacks&) = delete;
  Stacks& operator=(const Stacks&) = delete;
  ~Stacks() { release(); }

  // Throws Error(OutOfMemory).
  void reserve(size_t count, size_t bytesEach);
  void release();
  std::byte* top(size_t index) const { return start_ + bytes_ - index * stride_; }

 private:
  std::byte* start_ = nullptr;
  size_t bytes_ = 0;
  size_t stride_ = 0;
};

}  // namespace tornado::cpu
