// The box of iterations in which the tests for the edges all go the same way: `x + 1 < width`, `max(x - 1, 0)`, or the
// wrapping in `(x + width - 1) % width`.
#pragma once

#include <span>
#include <vector>

#include "passes/analysis/bounds.h"

namespace tornado::passes {

// The loops are perfectly nested, with all the work in the innermost, and the host knows their bounds. Replaces those
// tests by their outcomes, after which the work is right only between the bounds that this gives for each counter.
std::vector<Bounds> restrictToInterior(Version& version, std::span<ir::Op* const> loops);

}  // namespace tornado::passes
