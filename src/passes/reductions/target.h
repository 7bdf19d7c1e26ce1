// What the lowering of reductions needs to know of a device.
#pragma once

#include <cstdint>

#include "ir/target.h"

namespace tornado::passes {

struct ReductionTarget {
  int groupThreads = 256;  // the most: a power of two
  // A group's threads are the SIMD lanes of one core, so its shared memory needs no atomics.
  bool groupIsOneCore = false;
  int termsPerGroup = 2048;  // enough work to repay a group's start and end
  int cores = 1;             // or multiprocessors
  int groupsPerCore = 4;     // to keep one busy
  int64_t copyBytes = 0;     // for a group's own copies of arrays
  int mergeCost = 16;        // the updates of a copy that it takes to repay merging one element
  int scanChunks = 65536;    // into which a scan cuts its iterations
  bool hasWideAtomics = true;
  bool hasIntegerAtomics = false;  // for minima, maxima and the bit operations
};

ReductionTarget reductionTargetFor(const ir::Target& target);

}  // namespace tornado::passes
