#include "passes/reductions/target.h"

namespace tornado::passes {

ReductionTarget reductionTargetFor(const ir::Target& target) {
  constexpr int kBytesForTotals = 2 << 10;
  constexpr int kBytesInCache = 2 << 20;
  ReductionTarget own{.cores = target.processors,
                      .copyBytes = target.sharedBytes - kBytesForTotals,
                      .hasWideAtomics = target.hasWideAtomics,
                      .hasIntegerAtomics = target.backend == ir::Target::Backend::Cuda};
  if (target.isGpu()) return own;
  // On a CPU a group should stream through memory, and merges with locked instructions.
  own.groupIsOneCore = true;
  own.groupThreads = target.threads == ir::Target::Threads::Lanes ? 32 : 1;
  own.groupsPerCore = 1;
  own.termsPerGroup = 16384;
  own.mergeCost = 512;
  own.scanChunks = 256;
  if (target.backend == ir::Target::Backend::Cpu) own.copyBytes = kBytesInCache;
  return own;
}

}  // namespace tornado::passes
