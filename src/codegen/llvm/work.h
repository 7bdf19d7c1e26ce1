// How the CPU device calls a kernel, and how the kernel calls back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/ir.h"

namespace tornado::codegen::llvm {

struct Work;

using KernelFunction = void(Work* work);
using FaultFunction = void(Work* work, int site, int first, int second, int x, int y, int z);
using BarrierFunction = void(Work* work);
// `values` has room for 32, and starts with those of the range's threads. Waits for the warp, and fills in all of its.
using ExchangeFunction = void(Work* work, void* values, int bytesEach);
// Likewise, but each thread gets the value of the one `distance` lanes up, if the warp has one.
using ShiftFunction = void(Work* work, void* values, int bytesEach, int distance);

// A kernel reads all up to `groupCount` before it first calls back.
struct Work {
  std::byte* const* buffers = nullptr;
  const ir::Bits* scalars = nullptr;
  std::byte* shared = nullptr;  // sharedBytes() of them
  std::array<int32_t, 3> begin{};
  std::array<int32_t, 3> end{};
  std::array<int32_t, 3> groupId{};
  std::array<int32_t, 3> groupSize{};
  std::array<int32_t, 3> groupCount{};
  int32_t firstFault = INT32_MAX;  // the earliest thread of the running group that has faulted
  FaultFunction* fault = nullptr;
  BarrierFunction* barrier = nullptr;
  ExchangeFunction* exchange = nullptr;
  ShiftFunction* shift = nullptr;
};

}  // namespace tornado::codegen::llvm
