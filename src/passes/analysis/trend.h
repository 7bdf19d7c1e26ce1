#pragma once

#include "passes/analysis/variance.h"

namespace tornado::passes {

// Whether an int only rises, or only falls, as `root` rises. It is then greatest at one end of any range of the root.
// The variance has that root alone.
bool isMonotone(const ir::Value* value, const ir::Value* root, const Variance& variance);

}  // namespace tornado::passes
