// For rows that are consecutive segments of one array, as in a CSR matrix: `for (k = starts[i]; k < starts[i + 1];
// k++)`. A group maps all its rows' elements side by side into shared memory, and then each thread folds its own row in
// order. If a check would fail, or the starts do not rise, the group runs the loop as it was written, and so faults
// alike.
#pragma once

#include "passes/specialize/nest.h"

namespace tornado::passes {

// On failure the version is spoilt.
bool shareSegments(Version& version, const Nest& nest);

}  // namespace tornado::passes
