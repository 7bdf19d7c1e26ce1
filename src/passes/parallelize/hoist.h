// Moves the computation of a loop's bound and step in front of it, so that the loop can be counted.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void hoistLoopBounds(ir::Module& module);

}  // namespace tornado::passes
