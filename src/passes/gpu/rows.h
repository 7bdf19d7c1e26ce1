// For kernels with one iteration for each row and loops along it. A group takes some rows, each with a team of threads
// that reads and maps neighbouring elements side by side. What has to be folded in order then goes through shared
// memory to one thread for each row. What all rows read alike is fetched once for the group, and a row that several
// loops visit stays in registers.
#pragma once

#include "passes/rewriting/emit.h"
#include "passes/specialize/nest.h"

namespace tornado::passes {

// On failure the version is spoilt.
bool shareRows(Version& version, const Nest& nest, const GpuTraits& gpu, bool mayReassociate);

}  // namespace tornado::passes
