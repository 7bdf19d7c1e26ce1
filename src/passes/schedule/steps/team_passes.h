// If a group's teams together have more members than it has threads, each thread runs a shared loop's body several
// times.
#pragma once

#include <span>
#include <vector>

#include "passes/rewriting/clone.h"
#include "passes/schedule/steps/team_arrays.h"
#include "passes/schedule/steps/team_values.h"

namespace tornado::passes::steps {

struct Pass {
  Seating seating;
  Cloner cloner;
  ir::Value* slot = nullptr;  // of its row in the group
};

// The values as the first pass has them, then as the second has, and so on.
std::vector<ir::Value*> inEach(std::span<const Pass> passes, const std::vector<ir::Value*>& values);

// Side by side, an op at a time. They compute once what they have in common, and share the branches that they take
// alike.
void appendPasses(ir::Region& region, std::span<ir::Op* const> ops, std::span<Pass> passes, const TeamArrays& arrays);

}  // namespace tornado::passes::steps
