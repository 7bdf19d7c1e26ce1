// Compilers recurse as deeply as their input nests, and a JVM thread has only about 1 MB of stack.
#pragma once

#include <cstddef>
#include <functional>

namespace tornado {

// Address space: only the pages that are touched take memory.
inline constexpr size_t kLargeStackBytes = size_t{256} << 20;

// Runs `work` on a thread with a large stack, a new one unless this is one, and waits. What it throws is thrown again.
void runOnLargeStack(const std::function<void()>& work);

}  // namespace tornado
