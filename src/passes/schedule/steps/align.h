// `align` masks the row lengths and offsets that are expected to be multiples of a wide access. That changes no value,
// but shows the alignment to the passes that join neighbouring accesses.
//
//   a[i * n + j]      becomes      a[i * (n & -4) + j]
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void align(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
