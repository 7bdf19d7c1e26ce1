// Shares each row among a team of threads in one warp, where a thread of its own would walk memory with a stride. The
// team reads and maps neighbouring elements side by side. What has to be folded in order goes through shared memory,
// and every member folds it, so that all know the result. A row that several loops visit stays in registers.
#pragma once

#include "passes/gpu/emit.h"
#include "passes/specialize/nest.h"

namespace tornado::passes {

// On failure the version is spoilt.
bool shareRows(Version& version, const Nest& nest, const GpuTraits& gpu, bool mayReassociate);

}  // namespace tornado::passes
