// What one warp's access would cost on a GPU.
#pragma once

#include "simulator/machine/program.h"

namespace tornado::sim {

using Addresses = std::array<uint64_t, kWarpSize>;

// The different 32-byte sectors that the lanes touch.
int countSectors(const Addresses& addresses, LaneMask lanes);

// The extra passes that shared memory needs for accesses of `bytes` at these offsets.
int countBankConflicts(const Addresses& offsets, LaneMask lanes, uint32_t bytes);

}  // namespace tornado::sim
