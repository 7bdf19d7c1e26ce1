// GNU C for the system's compiler, with no headers. It needs -fno-strict-aliasing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "codegen/source.h"
#include "ir/ir.h"

namespace tornado::codegen::c {

// A kernel's one argument. The generated text declares the same layout.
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
};

using KernelFunction = void(Work* work);

// Kernels link against nothing. For each function that they call they export a pointer, which the loader fills in:
// these four, and tornado_<mnemonic>_<type> for math, such as tornado_sin_f32 or, from AVX2 on, tornado_sin_f64x4.
using FaultFunction = void(Work* work, int site, int first, int second, int x, int y, int z);
using BarrierFunction = void(Work* work);
// `values` has room for 32, and starts with those of the range's threads. Waits for the warp, and fills in all of its.
using ExchangeFunction = void(Work* work, void* values, int bytesEach);
// Likewise, but each thread gets the value of the one `distance` lanes up, if the warp has one.
using ShiftFunction = void(Work* work, void* values, int bytesEach, int distance);
inline constexpr const char* kFaultImport = "tornado_fault";
inline constexpr const char* kBarrierImport = "tornado_barrier";
inline constexpr const char* kExchangeImport = "tornado_exchange";
inline constexpr const char* kShiftImport = "tornado_shift";

enum class Target : uint8_t {
  Portable,  // vectors of 4 lanes, in plain GNU C
  Avx2,      // with FMA and F16C: vectors of 16 or 32 bytes
  Avx512,    // also of 64 bytes, for simple ops
};

size_t sharedBytes(const ir::Function& kernel);

// Precondition: the kernels are vectorised.
Source generate(const ir::Module& module, Target target);

}  // namespace tornado::codegen::c
