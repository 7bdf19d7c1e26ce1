// Makes a kernel of one thread a nest with one iteration, so that the loops in it can be scheduled like any others.
//
//   for k < n: s += a[k] * b[k]      becomes      parallel 1: for k < n: s += a[k] * b[k]
#pragma once

#include "passes/specialize/version.h"

namespace tornado::passes {

// Whether it has one thread, runs a loop, and neither checks nor prints.
bool isSerialLoops(const ir::Module& module, const ir::Function& kernel);

void wrapSerial(Version& version);

}  // namespace tornado::passes
