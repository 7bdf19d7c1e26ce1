// Groups of threads.
#pragma once

#include "ir/ir.h"

namespace tornado::ir {

inline constexpr int kMostGroupThreads = 1024;

// Whether a task that comes as IR is written for groups of threads, and so needs the user's grid.
bool usesGroups(const Module& module);

}  // namespace tornado::ir
