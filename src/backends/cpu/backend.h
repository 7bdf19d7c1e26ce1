// The CPU device: kernels become LLVM IR, which is compiled in this process, and a pool of threads runs them.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device.h"

namespace tornado::cpu {

// Gives one device. Throws Error(InvalidArgument) for a bad tornado.cpu.arch.
std::vector<std::unique_ptr<runtime::Device>> openBackend();

}  // namespace tornado::cpu
