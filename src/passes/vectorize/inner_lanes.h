// A schedule may give the lanes to loops inside the grid's, which then stay scalar. A private array that such a loop
// fills for the code around it, as a row of sums, must be one array for all lanes, and not one for each.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

bool hasInnerLanes(const ir::Function& kernel);

// Replaces those arrays by shared ones, of which each of the device's threads has its own.
void shareArraysAmongLanes(ir::Module& module, ir::Function& kernel);

}  // namespace tornado::passes
