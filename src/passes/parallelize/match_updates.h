// Finds the loads and stores with which a loop only combines values into elements of an array.
#pragma once

#include <optional>
#include <vector>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// a[key] = a[key] <combine> x, or the same under `if (x < a[key])`.
struct Update {
  ir::Op* load = nullptr;
  ir::Op* store = nullptr;
  ir::Op* guard = nullptr;  // that `if`
};

struct Updates {
  ir::Opcode combine = ir::Opcode::Add;  // as in attr::Combine
  std::vector<Update> sites;
  ValueSet running;  // all that is computed from the loads
  // Each site stores where it loaded, and nothing was stored in between.
  bool areSingleSteps = true;
};

// Updates by key, which are single steps and have no comparison for their operator. Empty if the loop uses `memory` in
// any other way, or with two operators.
std::optional<Updates> matchUpdates(const ir::Op& loop, const ir::Memory& memory);

// The updates of each element that the loop stores, if all its indices are constants. Empty if an element is used in
// any other way.
std::optional<std::vector<Updates>> matchTotals(const ir::Op& loop, const ir::Memory& memory);

}  // namespace tornado::passes
