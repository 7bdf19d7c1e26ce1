// `unroll k` replaces a loop by its iterations. Bounds that come from arguments are assumed to stay what they are
// expected to be. `unroll k 4` only asks the device's compiler to do four at a time.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void unroll(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
