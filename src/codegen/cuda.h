// CUDA C for NVRTC, with no headers.
//
// A kernel's parameters are its buffers, then its scalars, then, if canFault(), a device pointer to a CudaFaultRecord
// and the launch's number as an unsigned. Parallel loops are grid-stride, so any launch shape covers them, as long as
// it is 1 in the dimensions that the kernel lacks and has at most 2^31 threads in each of the others.
#pragma once

#include <cstdint>

#include "codegen/source.h"
#include "ir/ir.h"

namespace tornado::codegen {

// The first launch to fault puts its number in `launch`. Each faulting thread of that launch then lowers the other
// words to (its place in iteration or global id order << 32 | a value), so all three end up from the earliest thread,
// without a lock.
struct CudaFaultRecord {
  uint32_t launch = 0;  // numbers start at 1
  uint32_t padding = 0;
  uint64_t site = UINT64_MAX;
  uint64_t first = UINT64_MAX;
  uint64_t second = UINT64_MAX;
};

bool canFault(const ir::Function& kernel);
// Whether the kernel takes two bytes of shared memory, to stop its group at the barrier after a fault.
bool hasFaultFlags(const ir::Function& kernel);

Source generateCuda(const ir::Module& module);

}  // namespace tornado::codegen
