// How many blocks of how many threads a launch gets.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/ir.h"
#include "runtime/device.h"

namespace tornado::runtime {

struct Limits {
  int multiprocessors = 1;
  int blockThreads = 1024;
  Extent blockSize{1024, 1024, 64};
  Extent gridSize{INT32_MAX, 65535, 65535};
  int blockRegisters = 65536;  // only CUDA has such a limit
  int sharedMemoryBytes = 48 << 10;
};

struct KernelTraits {
  std::string name;
  ir::Mapping mapping = ir::Mapping::Loops;
  int dimensions = 0;
  int groupSize = 0;
  int preferredThreads = 0;  // in a block, for the best occupancy
  int groupWidth = 0;        // as in ir::Function
};

inline int64_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

// Why no kernel can have a block of this size, if that is so.
std::optional<std::string> objectionToBlock(const Extent& size, const Limits& limits);

// For parallel loops any shape is right, so the user's grid is followed only as far as the device allows. Other
// kernels get exactly their shape, or Error(InvalidArgument).
LaunchShape chooseShape(const KernelTraits& kernel, const Extent& extent, const Grid* grid, const Limits& limits);

}  // namespace tornado::runtime
