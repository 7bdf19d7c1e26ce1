// `unwind 8` asks the device's compiler to unroll the short loops that have no count and touch no memory, such as an
// escape-time loop. It does not unroll a loop with several exits by itself.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void unwind(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
