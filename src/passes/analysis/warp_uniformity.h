// Values that are made from a thread's id and yet are the same throughout a warp, as `localIdx / 32` is.
#pragma once

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// For groups whose size along x is a multiple of 32.
ValueSet alikeInWarps(const ir::Function& kernel);

}  // namespace tornado::passes
