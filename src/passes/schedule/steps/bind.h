// `bind LOOP grid x|y|z`, or `bind LOOP groups|threads|lanes`, says who runs a parallel loop's iterations. It only
// marks the loop; legalize/bindings.h says which combinations make a kernel.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void bind(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
