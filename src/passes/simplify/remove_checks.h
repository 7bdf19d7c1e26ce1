// What tornado.checks=false does.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Removes the checks of indices and divisors, except those that always fail, as no code follows them.
void removeChecks(ir::Module& module);

}  // namespace tornado::passes
