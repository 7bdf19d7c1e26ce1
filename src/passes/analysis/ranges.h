// Bounds each int from its definition and the tests that it has passed. That removes checks that cannot fail, and
// marks arithmetic that cannot overflow.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "ir/ir.h"

namespace tornado::passes {

struct IntRange {
  int64_t low = INT32_MIN;
  int64_t high = INT32_MAX;

  bool fitsInt() const { return low >= INT32_MIN && high <= INT32_MAX; }
};

// Leaves dead code behind. An op marked `exact` may rely on the tests before it, so after moving ops, run this again.
void applyRanges(ir::Module& module);

// For each pure op on two ints, what they can be at its place. This marks ops likewise but removes none. It
// also builds on their `no_overflow`, and on the size of the kernel's groups.
using OperandRanges = std::unordered_map<const ir::Op*, std::array<IntRange, 2>>;
OperandRanges rangesOfOperands(ir::Function& function);

}  // namespace tornado::passes
