// Most vectors of a loop lie away from its edges: there no index is out of bounds, no clamp bites, and every test such
// as `x + u >= 0` comes out the same way. A copy of the loop's body for just those vectors needs none of them.
#pragma once

#include <vector>

#include "ir/builder.h"

namespace tornado::passes {

struct Interior {
  ir::Region code;
  // The indices for which `code` does what the original does. Both are i32 values from 0 to the loop's end.
  ir::Value* begin = nullptr;
  ir::Value* end = nullptr;
  std::vector<ir::Value*> holes;  // indices between them for which it does not
  // Whether it takes a side of some branch or clamp, so that the loop might spend most of its time outside it.
  bool isGuess = false;

  // Whether the loop has a constant length, and no edge.
  bool isAllOf(const ir::Value* loopEnd) const {
    return loopEnd->isConstant() && begin->is(0) && end->is(loopEnd->bits) && holes.empty();
  }
};

// `code` runs for values of `index` from 0 up to `end`. The bounds are computed at `before`.
Interior findInterior(ir::Builder& before, const ir::Region& code, const ir::Value* index, ir::Value* end);

}  // namespace tornado::passes
